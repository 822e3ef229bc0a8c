// Package pods reads and edits plain Kubernetes pods, whatever their names and labels.
//
//   - What a pod says: [Read] for all of it, or [Ending], [Waiting], [SlowStart], [Restarts], [LastCrash], [Ready],
//     [Terminal], [Unreachable], [Rebooted], [Terminating]
//   - Editing a pod: [Main], [Env], [AddEnv], [AddVolume], [AddMount], [AddInitContainer], [AddPort], [CopyEnv], [AvoidNodes]
//   - Which pod is which replica: [Sort]
//
// A disruption is an end that is not the program's fault: a preemption, an eviction,
// a deletion, a reboot or a lost node. Package policy says what to do about a [Result].
//
// Nothing here does I/O or reads a clock. CopyEnv, AvoidNodes and the functions named Add change their
// argument, and the last keep whatever it already has. A nil pod reads as an empty one.
package pods
