// Package jobs holds the lifecycle of a distributed job as pure functions.
//
// A [Job] is a read-only view of any CRD, and a [Child] is all that policy may
// know of one of its pods. The primitives work on those and are each useful alone:
//
//   - spec: [Roles], [Validate], [ValidateUpdate]
//   - building: [NewPod], [NewService], [AddEnv], and the names on [Job]
//   - reading: [ReadPod], [ReadPods], [Count]
//   - policy: [Judge], [Succeeded], [MayStart], [Backoff], [PastBackoffLimit],
//     [PastDeadline], [PastTTL], [CleanUp]
//
// [Decide] composes them. It turns a Job and a [Snapshot] into a [Plan], which
// package driver carries out. A framework joins in through a [Plugin], and a
// child that is not a pod through a [ChildKind].
//
// Nothing here does I/O, reads a clock or changes its input.
package jobs
