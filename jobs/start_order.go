package jobs

import (
	"strings"

	"github.com/jobkit/jobkit/internal/ledger"
)

// Dependency makes one role wait for another.
type Dependency struct {
	// Role is the role that waits.
	Role string `json:"role"`
	// After is the role that it waits for.
	After string `json:"after"`
	// Until is Ready if unset.
	Until Milestone `json:"until,omitempty"`
}

// Milestone is a point in a role's life that others can wait for.
type Milestone string

const (
	// Ready is reached when the role's required replicas are ready or done.
	Ready Milestone = "Ready"
	// Complete is reached when all of its replicas have succeeded.
	Complete Milestone = "Complete"
)

// MayStart reports whether a role's turn in the start order has come. Once status
// records that it has, as [Count] does, it stays so. It is false for a job that is
// suspended or has finished.
//
// It leaves out what else holds a child back in [Decide]: an invalid spec, a plugin's wait,
// a backoff, and a restart that one of the children calls for.
func MayStart(job Job, children []Child, role string) bool {
	state := countedState(job, children)
	position := state.ledger.Find(role)
	return position >= 0 && !job.Policy.Suspend && !job.Status.Finished() && state.ledger.Roles()[position].Started()
}

// startRoles starts every role whose turn has come. The editor is that of the state's ledger.
func startRoles(edit ledger.Editor, state *jobState) {
	// A role whose members have all been taken away, as by a queue, waits for its turn again.
	for role := range edit.Roles() {
		if r := &state.roles[role]; r.Replicas > 0 && r.Size() == 0 {
			edit.SetStarted(role, false)
		}
	}
	// Starting a role that has no replicas can bring the turn of the next.
	for again := true; again; {
		again = false
		for role := range edit.Roles() {
			if !edit.Roles()[role].Started() && state.awaited(role) == nil {
				edit.SetStarted(role, true)
				again = true
			}
		}
	}
}

// startRolesWithChildren starts the roles that another operator has made children for,
// on the first pass over a job that it began.
func startRolesWithChildren(edit ledger.Editor, seen *observation) {
	if seen.job.Status.ChildKind != "" {
		return
	}
	runs := func(slot *ledger.Slot) bool {
		return slot.Desired() && slot.HasCurrentChild() && !slot.Child().Suspended
	}
	for role := range edit.Roles() {
		if edit.Roles()[role].Any(runs) {
			edit.SetStarted(role, true)
		}
	}
}

// awaited returns the first of a role's dependencies that is not met, or nil.
func (s *jobState) awaited(role int) *Dependency {
	for i, dependency := range s.job.Policy.StartOrder {
		if strings.EqualFold(dependency.Role, s.roles[role].Name) && !s.met(dependency) {
			return &s.job.Policy.StartOrder[i]
		}
	}
	return nil
}

func (s *jobState) met(dependency Dependency) bool {
	after := s.ledger.Find(dependency.After)
	switch {
	case after < 0:
		return true
	case s.roles[after].Replicas == 0 && s.roles[after].Size() == 0:
		// A role that is left out passes its own wait on.
		return s.ledger.Roles()[after].Started()
	case dependency.Until == Complete:
		return s.progressOf(after).Complete()
	}
	return s.progressOf(after).Running()
}
