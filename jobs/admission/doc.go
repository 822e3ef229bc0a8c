// Package admission puts jobs of any CRD under Kueue, in one of two ways. It does not import Kueue.
//
// [InPodGroup] is all that most operators need. It has Kueue admit a job's pods as one pod group.
//
// The rest are the pure pieces of an integration that is built with Kueue's jobframework: what a job
// asks for, how to store and follow what it is given, and whether it is ready, active or finished.
package admission
