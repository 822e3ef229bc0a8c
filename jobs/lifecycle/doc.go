// Package lifecycle decides what happens next to a distributed job: what is counted, what is
// restarted, and when the job has ended. It is for an operator with a CRD and pods of its own.
//
//	out, err := lifecycle.Step(spec, state, replicas, now)
//
// Store out.State first, in one write that is locked on the job's version. Only then act on
// the rest of the [Output]. That write both counts an incident and retires the replicas that it
// restarts, so no crash of the caller's can count one twice.
//
// Four words are our own:
//
//   - A disruption is the end of a replica that is not its program's fault, such as a preemption.
//   - An incident is a replica that has failed or been disrupted.
//   - An attempt is a number that each index has in the state, and each replica in a label of the caller's.
//   - To retire a replica, the state raises its index's attempt. Whatever that replica does next means nothing.
//
// Nothing here does I/O, reads a clock or changes its input.
package lifecycle
