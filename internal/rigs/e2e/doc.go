// Package e2e runs jobs on a real cluster, through the example operator as a pod. Its tests
// need the cluster that "make e2e" starts. The programs that they run are in testdata.
package e2e
