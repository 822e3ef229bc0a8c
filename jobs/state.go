package jobs

import (
	"cmp"
	"iter"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobkit/jobkit/internal/ledger"
	"github.com/jobkit/jobkit/jobs/policy"
)

// A jobState is a job with each child at its index, at one point of a pass. A stage that
// changes something makes a new one.
type jobState struct {
	// job has the status that goes with the ledger.
	job  Job
	mode mode
	// roles has an entry for each of the ledger's, with the indexes that a scale-down chose.
	// A role that only the status knows has just its name.
	roles    []Role
	ledger   *ledger.Ledger
	children []Child
	// kept are the places whose retired child is to run the next attempt. The set is never changed.
	kept   sets.Set[place]
	events []corev1.Event
	now    time.Time
}

// A place is one index of one role, which it names by its position in the ledger.
type place struct {
	role  int
	index int32
}

// slotsWhere yields the slots that pass a test, by role and then by index.
func (s *jobState) slotsWhere(test func(*ledger.Slot) bool) iter.Seq2[place, *ledger.Slot] {
	return func(yield func(place, *ledger.Slot) bool) {
		roles := s.ledger.Roles()
		for role := range roles {
			for index := range roles[role].Len() {
				slot := roles[role].Slot(index)
				if test(slot) && !yield(place{role, index}, slot) {
					return
				}
			}
		}
	}
}

func (s *jobState) slot(at place) *ledger.Slot { return s.ledger.Roles()[at.role].Slot(at.index) }

// desires reports whether a replica should have a child.
func (s *jobState) desires(roleName string, index int32) bool {
	role := s.ledger.Find(roleName)
	return role >= 0 && index < s.ledger.Roles()[role].Len() && s.slot(place{role, index}).Desired()
}

// child returns the child of a slot that has one.
func (s *jobState) child(slot *ledger.Slot) *Child { return &s.children[slot.Position()] }

func (s *jobState) childName(at place) string {
	return s.job.ChildName(s.roles[at.role].Name, at.index)
}

// hasWantedChild reports whether a slot should have a child, and has a valid one.
func hasWantedChild(slot *ledger.Slot) bool { return slot.Desired() && slot.HasValidChild() }

// progress says how far each role has come, in the ledger's order.
func (s *jobState) progress() []policy.Progress {
	all := make([]policy.Progress, len(s.roles))
	for role := range all {
		all[role] = s.progressOf(role)
	}
	return all
}

func (s *jobState) progressOf(position int) policy.Progress {
	role, slots := &s.roles[position], &s.ledger.Roles()[position]
	progress := policy.Progress{Role: role.Name, Replicas: role.Replicas, MinReplicas: role.MinReplicas}
	var desired, span int32
	for index := range slots.Len() {
		slot := slots.Slot(index)
		if !slot.Desired() {
			continue
		}
		desired++
		span = index + 1
		if slot.Succeeded() {
			progress.Succeeded = append(progress.Succeeded, policy.Finish{Index: index, Time: s.finishTime(slot)})
		} else if slot.Child().Ready && slot.HasValidChild() {
			progress.Ready++
		}
	}
	if desired != role.Replicas || span != desired {
		progress.Indexes = desiredIndexes(slots)
	}
	return progress
}

// desiredIndexes never returns nil, which would stand for the lowest indexes.
func desiredIndexes(role *ledger.Role) []int32 {
	indexes := []int32{}
	for index := range role.Len() {
		if role.Slot(index).Desired() {
			indexes = append(indexes, index)
		}
	}
	return indexes
}

// finishTime is when an index succeeded. If its child reports no finish time, now is used.
// If the child no longer exists, the zero time is used, so that its success sorts before any failure.
func (s *jobState) finishTime(slot *ledger.Slot) time.Time {
	if !slot.HasValidChild() || !slot.Child().Succeeded {
		return time.Time{}
	}
	return cmp.Or(s.child(slot).Result.Time, s.now)
}

// running reports whether every role that is not optional has enough replicas that are ready or have succeeded.
func (s *jobState) running() bool {
	for role := range s.roles {
		if !s.roles[role].Optional && !s.progressOf(role).Running() {
			return false
		}
	}
	return true
}

// isStarting reports whether a slot's child has yet to be ready.
func isStarting(slot *ledger.Slot) bool {
	return !slot.Child().Ready && slot.Created() && hasWantedChild(slot)
}

// firstWaitingChild quotes the first child that something keeps from running, if there is one.
func (s *jobState) firstWaitingChild() string {
	var slow string
	for _, slot := range s.slotsWhere(hasWantedChild) {
		child := s.child(slot)
		if child.Waiting != "" && !child.Suspended {
			return child.nameAndNode() + ": " + s.whyWaiting(child)
		}
		if slow != "" {
			continue
		}
		if why, _ := slowStartOf(child, s.now, s.events); why != "" {
			slow = child.nameAndNode() + ": " + why
		}
	}
	return slow
}
