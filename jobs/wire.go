package jobs

import (
	"errors"
	"fmt"
	"slices"
	"time"

	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/internal/guard"
	"github.com/jobkit/jobkit/internal/ledger"
	"github.com/jobkit/jobkit/internal/names"
)

// A wiredState is the fourth stage's result: the next state, with what the plugins ask for.
type wiredState struct {
	nextState
	wirings []Wiring
	// mistakes are the user's, found by a plugin. They void the stages before this one.
	mistakes field.ErrorList
	// pluginErr is any other error of a plugin's.
	pluginErr error
}

// wire runs the plugins, and retires the children that they call outdated.
func wire(next nextState) wiredState {
	wired := wiredState{nextState: next}
	seen := next.seen
	switch {
	case next.mode.may().followSpec && !seen.readsFailed():
		wired.wirings, wired.mistakes, wired.pluginErr = runPlugins(topologyOf(&next.jobState, seen.snapshot))
		if err := guard.Do(func() { wired.jobState = withOutdatedRetired(next.jobState, wired.wirings) }); err != nil {
			wired.wirings = nil
			wired.pluginErr = err
		}
	case seen.mode.may().followSpec && !seen.readsFailed():
		// The job has just finished. That outcome stands only if the plugins accept the spec.
		_, wired.mistakes, _ = runPlugins(topologyOf(&seen.jobState, seen.snapshot))
	}
	return wired
}

// readsFailed reports whether plugins would take an object that they must see for missing.
func (o *observation) readsFailed() bool {
	return slices.ContainsFunc(o.job.Reads, func(ref Ref) bool { return o.snapshot.Unreadable[ref.Kind] != nil })
}

// runPlugins runs every plugin, and sorts a user's mistakes from other errors. After one
// of the latter there are no wirings, since a pod with only some of them would be wrong.
func runPlugins(t Topology) (wirings []Wiring, mistakes field.ErrorList, err error) {
	var failures []error
	for _, plugin := range t.Job.Plugins {
		var wiring Wiring
		fieldErrs, others := splitErrors(guard.Call(func() (err error) {
			wiring, err = plugin.Wire(t)
			return err
		}))
		mistakes = append(mistakes, fieldErrs...)
		failures = append(failures, others...)
		if i := slices.IndexFunc(wiring.Resources, func(r Resource) bool { return lacksKindOrName(r.Object) }); i >= 0 {
			failures = append(failures, fmt.Errorf("resource %d of %T needs an object with its kind and name set: use NewResource", i, plugin))
		}
		wirings = append(wirings, wiring)
	}
	if len(failures) > 0 {
		return nil, mistakes, fmt.Errorf("wiring %s/%s: %w", t.Job.Owner.Namespace, t.Job.Owner.Name, errors.Join(failures...))
	}
	return wirings, mistakes, nil
}

// splitErrors sorts an error, and any that are joined or aggregated in it, into a user's mistakes and the rest.
func splitErrors(err error) (mistakes field.ErrorList, others []error) {
	var causes []error
	switch wrapper := err.(type) { //nolint:errorlint // each layer is looked at in turn
	case nil:
		return nil, nil
	case *field.Error:
		if wrapper != nil {
			mistakes = field.ErrorList{wrapper}
		}
		return mistakes, nil
	case utilerrors.Aggregate:
		causes = wrapper.Errors()
	case interface{ Unwrap() []error }:
		causes = wrapper.Unwrap()
	case interface{ Unwrap() error }:
		causes = []error{wrapper.Unwrap()}
	}
	for _, cause := range causes {
		causeMistakes, causeOthers := splitErrors(cause)
		mistakes = append(mistakes, causeMistakes...)
		others = append(others, causeOthers...)
	}
	if len(mistakes) == 0 {
		return nil, []error{err}
	}
	return mistakes, others
}

// topologyOf is what plugins see of a state.
func topologyOf(state *jobState, snapshot Snapshot) Topology {
	t := Topology{Job: state.job, Children: state.children, Objects: snapshot.Objects, Priorities: snapshot.Priorities}
	if len(t.Job.Plugins) == 0 {
		return t
	}
	t.Job.Roles = slices.Clone(state.roles[:len(state.job.Roles)])
	current := 0
	for range state.slotsWhere(hasWantedChild) {
		current++
	}
	// Usually every child is current, and the list needs no copy.
	if current < len(state.children) {
		t.Children = make([]Child, 0, current)
		for _, slot := range state.slotsWhere(hasWantedChild) {
			t.Children = append(t.Children, *state.child(slot))
		}
	}
	return t
}

// withOutdatedRetired returns the state with the children retired that a plugin wants made anew.
func withOutdatedRetired(state jobState, wirings []Wiring) jobState {
	if !slices.ContainsFunc(wirings, func(wiring Wiring) bool { return wiring.Outdated != nil }) {
		return state
	}
	edit := state.ledger.Edit()
	unfinished := func(slot *ledger.Slot) bool { return slot.Created() && hasWantedChild(slot) }
	for at, slot := range state.slotsWhere(unfinished) {
		outdates := func(wiring Wiring) bool { return wiring.Outdated != nil && wiring.Outdated(*state.child(slot)) }
		if slices.ContainsFunc(wirings, outdates) {
			edit.Retire(at.role, at.index, time.Time{})
		}
	}
	state.ledger = edit.Ledger
	state.job.Status.ReplicaStatuses = edit.Store(state.job.roleSelectorText)
	return state
}

// waitFor returns the first of the plugins' waits that holds a role back, or nil.
func (w *wiredState) waitFor(role string) *Wait {
	for _, wiring := range w.wirings {
		for i := range wiring.Waits {
			if names.Selects(wiring.Waits[i].Roles, role) {
				return &wiring.Waits[i]
			}
		}
	}
	return nil
}
