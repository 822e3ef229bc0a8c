// Package jobs turns a distributed job into pods, supporting objects and a status, as one pure function.
//
// A [Job] is a read-only view of any CRD, and a [Child] is what is known of one of its pods.
// [Decide] reads a Job and a [Snapshot], has package lifecycle take a step, and returns a [Plan],
// which package driver carries out. A framework joins in through a [Plugin], a health check
// through a [Monitor], and a child that is not a pod through a [ChildKind].
//
// If you have pod names and a status of your own, use package lifecycle directly. It also defines the
// words disruption, incident, attempt and retire. The single functions here need this package's names and labels:
//
//   - spec: [Roles], [Validate], [ValidateUpdate]
//   - building: [NewPod], [NewService], [AddEnv], and the names on [Job]
//   - reading: [ReadPod], [Job.Claims]
//   - policy: [Judge], [PastDeadline], [PastTTL]
//
// Nothing here does I/O or reads a clock. Decide changes none of its input. [AddEnv] changes the container
// that it is given, and a plugin's Edit the pod in its [Draft].
package jobs
