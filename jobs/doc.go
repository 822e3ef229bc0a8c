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
// An incident is a child that has failed, or been disrupted by somebody else. Status
// holds an attempt for each index, and each child has one in a label. To replace a
// child, status raises the attempt, which retires the child: whatever it does next
// means nothing. One write both counts an incident and retires its child, so none is
// counted twice.
//
// Nothing here does I/O, reads a clock or changes its input.
package jobs
