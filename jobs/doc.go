// Package jobs holds the whole lifecycle of a distributed job as one pure function.
//
// A [Job] is a read-only view of any CRD, and a [Child] is all that policy may know of
// one of its pods. [Decide] turns a Job and a [Snapshot] into a [Plan], which package
// driver carries out. A framework joins in through a [Plugin], a health check
// through a [Monitor], and a child that is not a
// pod through a [ChildKind].
//
// Decide is made of packages pods and policy. Use those directly if you have a CRD and
// pod names of your own. The single functions here need this package's names, labels and
// status, and each says what it leaves out of Decide:
//
//   - spec: [Roles], [Validate], [ValidateUpdate]
//   - building: [NewPod], [NewService], [AddEnv], and the names on [Job]
//   - reading: [ReadPod], [ReadPods], [Count]
//   - policy: [Judge], [Succeeded], [MayStart], [Backoff], [PastBackoffLimit],
//     [PastDeadline], [PastTTL], [CleanUp]
//
// Four words are our own. A disruption is the end of a child that is not its program's
// fault. An incident is a child that has failed or been disrupted. Status holds an attempt
// for each index, and each child has one in a label. To retire a child, status raises its
// index's attempt: whatever the child does next means nothing. One write both counts an
// incident and retires its child, so none is counted twice.
//
// Nothing here does I/O, reads a clock or changes its input.
package jobs
