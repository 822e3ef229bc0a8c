// Package jobkit is the root of a library of job-lifecycle primitives for Kubernetes
// operators. It exports nothing. Its four layers are each useful without those after them.
//
// Single functions:
//
//   - jobs/pods: what a plain pod or batch Job says, and edits to one
//   - jobs/policy: rules on results, counts and times
//   - status: conditions under any names, and a whole status for a job
//   - expectations: creates and deletes in flight
//
// A state machine, for a CRD and pods of your own:
//
//   - jobs/lifecycle: what is counted, what restarts, and when a job has ended
//   - jobs/ownpods: its writes, on controller-runtime
//
// A whole pass as one pure function, and its plugins. Most of those have single functions too:
//
//   - jobs: specs, builders, and Decide
//   - pytorch, mpi, tensorflow, jobs/xgboost, jobs/paddle, jobs/jax: each framework's wiring and spec
//   - gang: PodGroups for Volcano, scheduler-plugins and kube-scheduler
//   - jobs/supervisor: restarts in place, hangs and progress
//   - jobs/jobset: groups of batch Jobs
//   - jobs/queue: cluster-wide admission, placement and resizing
//   - jobs/admission: any CRD under Kueue
//   - jobs/jobstest: an in-memory cluster, and fault injection
//
// A controller:
//
//   - jobs/driver, on controller-runtime
//
// Only the driver and ownpods call the API server. The supervisor's hub serves HTTP, and its agent runs processes in pods.
package jobkit
