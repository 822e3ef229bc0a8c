// Package policy holds a job's rules as functions of results, counts and times. They fit
// any CRD, and pods of any name.
//
//   - What a failure leads to: [Judge], [Excuse], [ExcusePeers], [RootCauses], [FirstFatal]
//   - Who is at fault: [Blame], [OddRanks], [BlamesNode], [SuspectNodes]
//   - Counting: [Charge], [CountOnce], [PastLimit], [RestartsReachLimit]
//   - Time: [Backoff], [NextRetry], [Deadline], [TTL]
//   - Success: [Succeeded], [Progress]
//   - After the end: [CleanUp]
//
// An incident is a replica that has failed or been disrupted. Package pods reads that
// from a pod. Package jobs composes these rules into a whole lifecycle.
//
// Nothing here does I/O, reads a clock or changes its input.
package policy
