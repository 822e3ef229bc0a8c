package jobs

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/internal/check"
	"github.com/jobkit/jobkit/internal/ledger"
	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/internal/text"
)

// retireOutdated retires the children that a plugin wants made anew. A plugin that finds each
// replacement outdated too would never stop, so repeats back off.
func (w *wiredState) retireOutdated() {
	if !slices.ContainsFunc(w.wirings, func(wiring Wiring) bool { return wiring.Outdated != nil }) {
		return
	}
	var outdated []place
	for at, slot := range w.slotsWhere(isUnfinished) {
		outdates := func(wiring Wiring) bool { return wiring.Outdated != nil && wiring.Outdated(*w.child(slot)) }
		if slices.ContainsFunc(w.wirings, outdates) {
			outdated = append(outdated, at)
		}
	}
	if len(outdated) == 0 {
		return
	}

	edit, s := w.ledger.Edit(), &w.job.Status
	streaks := edit.Streaks(s.Streak, w.now)
	for _, at := range outdated {
		w.outdated = append(w.outdated, w.childName(at))
		var notBefore time.Time
		if !w.suspended {
			notBefore = retryTime(w.job, streaks.Add(at.role, at.index, false), w.now)
		}
		edit.Retire(at.role, at.index, notBefore)
	}
	if !w.suspended {
		s.Streak = streaks.Store()
	}
	s.Outdated = min(max(s.Outdated, 0)+int32(len(outdated)), limits.Count)
	s.ReplicaStatuses = edit.Store(w.job.roleSelectorText)
	w.ledger = edit.Ledger
}

func isUnfinished(slot *ledger.Slot) bool { return slot.Created() && hasWantedChild(slot) }

// outdatedEvents tells of the children that this pass replaces at a plugin's request.
func outdatedEvents(names []string) []Event {
	if len(names) == 0 {
		return nil
	}
	return []Event{{Reason: "ReplicasOutdated", Message: text.Clip("replacing outdated replicas: "+strings.Join(names, ", "), maxEventMessage)}}
}

// listAnnotations lists the updates that give running children the annotations that plugins ask for.
func listAnnotations(state *jobState, wirings []Wiring) ([]Update, error) {
	if !slices.ContainsFunc(wirings, func(wiring Wiring) bool { return wiring.Annotate != nil }) {
		return nil, nil
	}
	var updates []Update
	for _, slot := range state.slotsWhere(isUnfinished) {
		child := state.child(slot)
		if !child.isPeer() || child.Unmarked || child.Object == nil {
			continue
		}
		has := child.Object.GetAnnotations()
		wanted := labels.Set(has)
		for _, wiring := range wirings {
			if wiring.Annotate != nil {
				wanted = labels.Merge(wanted, wiring.Annotate(*child))
			}
		}
		if maps.Equal(has, wanted) {
			continue
		}
		if errs := apivalidation.ValidateAnnotations(wanted, field.NewPath("Annotate")); len(errs) > 0 {
			return nil, fmt.Errorf("annotating %s: %s", child.name(), check.Sorted(errs)[0].Error())
		}
		annotated := copyOf(child.Object)
		annotated.SetAnnotations(wanted)
		updates = append(updates, Update{Old: child.Object, New: annotated})
	}
	return updates, nil
}
