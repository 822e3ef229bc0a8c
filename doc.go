// Package jobkit is the root of a library of job-lifecycle primitives for Kubernetes
// operators. It exports nothing. Its packages are:
//
//   - jobs/pods: what a plain pod says, and edits to one
//   - jobs/policy: rules on results, counts and times
//   - status: conditions under any names, and a whole status for a job
//   - jobs: specs, builders, and Decide, which composes the above
//   - pytorch, mpi, tensorflow: each framework's wiring, spec and plugin
//   - gang: PodGroups for Volcano, scheduler-plugins and kube-scheduler
//   - expectations: creates and deletes in flight
//   - jobs/jobset: groups of batch Jobs
//   - jobs/queue: cluster-wide admission, placement and resizing
//   - jobs/admission: the pieces of an integration with Kueue
//   - jobs/jobstest: an in-memory cluster, and fault injection
//   - jobs/driver: the controller, on controller-runtime
//
// Only the last does I/O.
package jobkit
