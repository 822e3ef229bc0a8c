package lifecycle

import (
	"time"

	"github.com/jobkit/jobkit/jobs/policy"
)

// Output is the result of a step. Act on it in the order of its fields. Each list is by role and
// then by index, and is given again by every step until the replicas show that it has been done.
type Output struct {
	// Need is set if the step rests on something that a cache may have wrong. If the replicas came
	// from a cache, do nothing else: read them from the API server, and step again.
	Need *Need
	// State must be stored before anything below is done, in a write that is locked on the version
	// of the job that was read. If anything follows, write it even if it is unchanged: that proves
	// that the job was current.
	State State
	// Incidents are those that State counts, likeliest first cause first. Report them once it is stored.
	Incidents []policy.Incident
	// Restart is the one among them that names this step's restart, or nil if there is none.
	Restart *policy.Incident
	// LostSpares are the spares that State replaces. They are not counted, but may be evidence against a node.
	LostSpares []policy.Incident
	// Outdated are the replicas that State retires at the caller's request.
	Outdated []Member

	// Delete are the replicas to delete. Those that are being deleted already are left out.
	Delete []Member
	// Halt are the pods of a failed job to stop and not delete, because their logs tell why: see [pods.Halt].
	Halt []Member
	// Stop are the replicas to stop and not delete. Suspend one whose role suspends in place. A Kept one needs
	// nothing from you: its supervisor gets that order from [Orders].
	Stop []Member
	// Start are the replicas to run again. Resume one that is suspended. Give a Kept one the member's attempt,
	// after which its supervisor gets the order to start, unless it is a spare.
	Start []Member
	// Create are the replicas to make, suspended if the job is. If their names are random, the API server will not
	// refuse one that a cache has missed. So treat this list as you do Need.
	Create []Member

	// Waits are what the job waits for, other than replicas that are starting.
	Waits []Wait
	// SidecarGrace is how long a finished job's last sidecar may still run. Do not delete the job before that.
	SidecarGrace time.Duration
	// After is the time until a step is due even if nothing changes, or zero for never.
	After time.Duration
	// Again asks for another step as soon as this one has been carried out.
	Again bool

	// View shows every index as of State.
	View
}

// Need is a call for replicas that are known to be up to date.
type Need struct {
	// Missing are the indexes whose replica's absence matters. If yours have fixed names, look for each
	// by name too, because one that has only lost its labels is not lost.
	Missing []Member
}

// Wait is one thing that keeps a job from going on.
type Wait struct {
	// For says what that is.
	For Awaited
	// Member is the one that is awaited, or that backs off. For a role's turn, it has only the role.
	Member
	// Until is when the member's backoff ends, if it has one.
	Until time.Time
	// Dependency is the one that is not met, if a role waits for its turn.
	Dependency Dependency
}

// Awaited is a kind of wait.
type Awaited uint8

const (
	// OldAttempt is a retired replica that must go before its role can begin again.
	OldAttempt Awaited = iota + 1
	// Predecessor is a retired replica that must go before its own index can have another.
	Predecessor
	// Processes is a kept replica whose processes have yet to stop.
	Processes
	// Suspension is a replica that is suspended in place and still holds resources.
	Suspension
	// Backoff is the first replacement that waits after repeated incidents.
	Backoff
	// Turn is a role that waits for another.
	Turn
	// Repair is a damaged replica, which holds its index until somebody mends or deletes it.
	Repair
	// Supervisor is a ready replica whose supervisor does not reach the hub. Only package ownpods lists it.
	Supervisor
)

// String returns the constant's name.
func (a Awaited) String() string {
	names := [...]string{"Nothing", "OldAttempt", "Predecessor", "Processes", "Suspension", "Backoff", "Turn", "Repair", "Supervisor"}
	if int(a) >= len(names) {
		return "Unknown"
	}
	return names[a]
}
