package lifecycle

import (
	"cmp"
	"time"

	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
)

// Replica is what one of the job's pods or batch Jobs shows.
type Replica struct {
	// ID is the caller's own, such as a pod's name.
	ID string
	// Role, Index and Attempt are those of the [Member] that it was made or last started for. Keep them in its labels.
	Role    string
	Index   int32
	Attempt int32
	// Reading is from [pods.Read].
	pods.Reading
	// Process is what its supervisor has said, or nil if it has none.
	Process *Process
	// Finding declares that it has failed, though it does not show that.
	Finding *Finding
	// Outdated asks for it to be replaced. That is no incident, but an index's repeats back off.
	Outdated bool
	// Group is set if it runs several pods, as a batch Job does.
	Group bool
	// CanHalt is set for a Group whose pods the caller can stop and keep. Only then is it listed in [Output.Halt].
	CanHalt bool
	// Suspended is set while it is suspended in place.
	Suspended bool
	// Gone is set if it no longer exists, and is listed only for a Result that a watch has shown.
	Gone bool
	// Damaged is set if its attempt cannot be read. It then neither succeeds nor fails.
	Damaged bool

	// podIsSound is set if Result is only that of its processes, so that its pod could run again.
	podIsSound bool
	// runsOn is set if Result comes from a finding or from a rank, so that nothing has stopped its program.
	runsOn bool
	// found is set if Result comes from Finding.
	found bool
	// stoppedInHold is set if it has ended since a hold began, and Result has been dropped for that.
	stoppedInHold bool
}

// Finding is a failure that the caller has found by its own means, such as a hang or a broken GPU.
// It is an ordinary incident. It is ignored if the replica has a result already.
type Finding struct {
	// Reason is in CamelCase, and is what a failure rule's Reasons match. Message says more.
	Reason, Message string
	// Node is where the trouble is, for a replica that runs on several.
	Node string
	// Disruption says that it is not the program's fault.
	Disruption bool
	// PodIsSound lets a restart in place keep the replica, as after a hang.
	PodIsSound bool
	// ExplainsCrash has it stand in for a crash that only the replica's supervisor has reported.
	ExplainsCrash bool
	// Since is when the trouble began, if that was before it was found. Time is lost from then on.
	Since time.Time
	// Rank is the global rank at fault, if that is known. Certainty says whether the replica is the cause at all.
	Rank      *int32
	Certainty policy.Certainty
}

// noTrouble is never changed.
var noTrouble pods.Trouble

func (r *Replica) trouble() *pods.Trouble { return cmp.Or(r.Trouble, &noTrouble) }

// nodeFailed reports whether its node has stopped reporting, or has rebooted under it.
func (r *Replica) nodeFailed() bool {
	return r.Trouble != nil && (!r.Trouble.UnreachableSince.IsZero() || !r.Trouble.RebootTime.IsZero())
}

func (r *Replica) hasIncident() bool { return r.Result != nil && r.Result.Outcome != pods.Success }

// Member is one index of a role, and the replica that is there.
type Member struct {
	// Role and Index say which it is. Attempt is the index's: give it to a replica that you create or start.
	Role    string
	Index   int32
	Attempt int32
	// Replica is nil if there is none. It must not be changed.
	Replica *Replica
	// Position is the replica's place in the list that was given to [Step], or -1.
	Position int
	// Standing is the replica's.
	Standing Standing
	// Wanted is set if the index should have a replica.
	Wanted bool
	// Spare is set if it has no rank. Rank is its index, unless it has taken another's.
	Spare bool
	Rank  int32
}

// Standing is what a replica is to its job.
type Standing uint8

const (
	// Absent is no replica.
	Absent Standing = iota
	// Current is of its index's attempt, and has work left.
	Current
	// Finished is of its index's attempt, and the state has its outcome.
	Finished
	// Retired is of an earlier attempt, and is to go.
	Retired
	// Kept is of an earlier attempt, and is to run the next one in place.
	Kept
	// Damaged has an attempt that cannot be read.
	Damaged
	// Duplicate has the index of another replica, as after a create that was repeated.
	Duplicate
	// Stray has no role or index that the job could have.
	Stray
)

// String returns the constant's name.
func (s Standing) String() string {
	names := [...]string{"Absent", "Current", "Finished", "Retired", "Kept", "Damaged", "Duplicate", "Stray"}
	if int(s) >= len(names) {
		return "Unknown"
	}
	return names[s]
}

// InPlay reports whether the index is wanted, and has a replica of its attempt.
func (m Member) InPlay() bool { return m.Wanted && (m.Standing == Current || m.Standing == Finished) }
