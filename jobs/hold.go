package jobs

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobkit/jobkit/internal/ledger"
	"github.com/jobkit/jobkit/status"
)

// mayBeHeld reports whether a plugin could hold up a suspension that has been asked for.
func mayBeHeld(job Job) bool {
	s := job.Status
	return job.Policy.Suspend && len(job.Plugins) > 0 && s.StartTime != nil && !s.Is(status.Suspended) && !s.Finished()
}

// holdOf returns the first of the plugins' holds that is in force, and the time until it
// ends. There is none once no child runs.
func holdOf(wired *wiredState) (hold *Hold, left time.Duration) {
	runs := func(slot *ledger.Slot) bool {
		return hasWantedChild(slot) && wired.child(slot).isPeer() && !wired.child(slot).Ended
	}
	if wired.mode != modeHolding || len(wired.mistakes) > 0 || !wired.ledger.Any(runs) {
		return nil, 0
	}
	for _, wiring := range wired.wirings {
		if wiring.Hold == nil {
			continue
		}
		if left := wired.job.Status.HoldTime.Add(wiring.Hold.Limit).Sub(wired.now); left > 0 {
			return wiring.Hold, left
		}
	}
	return nil, 0
}

// withoutResultsInHold returns the children without the results that they have had since a
// hold began. A program may well exit with 0 once it has saved its work, which is not done.
func withoutResultsInHold(s status.Job, children []Child) (_ []Child, stopped sets.Set[int]) {
	if s.HoldTime == nil || s.Finished() {
		return children, nil
	}
	children = slices.Clone(children)
	stopped = sets.New[int]()
	for i := range children {
		if result := children[i].Result; result != nil && (result.Time.IsZero() || !result.Time.Before(s.HoldTime.Time)) {
			children[i].Result = nil
			children[i].Ended = true
			stopped.Insert(i)
		}
	}
	return children, stopped
}

// retireStoppedInHold retires those children at no charge.
func retireStoppedInHold(edit ledger.Editor, seen *observation) {
	if len(seen.stoppedInHold) == 0 {
		return
	}
	stopped := func(slot *ledger.Slot) bool {
		return slot.Created() && slot.HasValidChild() && seen.stoppedInHold.Has(slot.Position())
	}
	for at := range seen.slotsWhere(stopped) {
		edit.Retire(at.role, at.index, time.Time{})
	}
}
