// Package jobkit is the root of a library of job-lifecycle primitives for Kubernetes
// operators. It exports nothing. Its packages are:
//
//   - status: a job's status, its transitions and a checker
//   - jobs: specs, builders, policies, and Decide, which composes them
//   - pytorch, mpi, tensorflow: each framework's spec, generators and plugin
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
