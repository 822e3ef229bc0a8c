package jobs

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/internal/guard"
	"github.com/jobkit/jobkit/internal/names"
	"github.com/jobkit/jobkit/jobs/policy"
)

// A wiredState is the fourth stage's result: the next state, with what the plugins ask for.
type wiredState struct {
	nextState
	wirings []Wiring
	// mistakes are the user's, found by a plugin. They void the stages before this one.
	mistakes field.ErrorList
	// pluginErr is any other error of a plugin's.
	pluginErr error
	// outdated names the children that have been retired at a plugin's request.
	outdated []string
	// annotations are the updates that Annotate calls for.
	annotations []Update
}

// wire runs the plugins, stores what they have to say, and retires the children that they call outdated.
func wire(next nextState) wiredState {
	wired := wiredState{nextState: next}
	seen := next.seen
	switch {
	case seen.readsFailed():
	case next.mode.may().followSpec:
		wired.wirings, wired.mistakes, wired.pluginErr = runPlugins(topologyOf(&next.jobState, seen.snapshot, next.causes))
		if err := guard.Call(wired.follow); err != nil {
			wired = wiredState{nextState: next, mistakes: wired.mistakes, pluginErr: err}
		}
	case seen.mode.may().followSpec:
		// The job has just finished. That outcome stands only if the plugins accept the spec.
		var wirings []Wiring
		wirings, wired.mistakes, _ = runPlugins(topologyOf(&seen.jobState, seen.snapshot, next.causes))
		if s, err := withPluginStatus(next.job.Status, wirings, next.now); err == nil {
			wired.job.Status = s
		}
	}
	return wired
}

// follow does what the wirings ask of the status, and lists the annotations that children lack.
func (w *wiredState) follow() (err error) {
	w.job.Status, err = withPluginStatus(w.job.Status, w.wirings, w.now)
	if err != nil {
		return err
	}
	w.retireOutdated()
	w.annotations, err = listAnnotations(&w.jobState, w.wirings)
	return err
}

// readsFailed reports whether plugins would take an object that they must see for missing.
func (o *observation) readsFailed() bool {
	return slices.ContainsFunc(o.job.Reads, func(ref Ref) bool { return o.snapshot.Unreadable[ref.Kind] != nil })
}

// allPlugins are the job's own, between those that its policy calls for. The supervisor's is
// last, because it needs the final command.
func (j Job) allPlugins() []Plugin {
	plugins := slices.Clip(j.Plugins)
	if len(j.Policy.VolumeClaims) > 0 {
		plugins = append([]Plugin{PluginFunc(wireVolumeClaims)}, plugins...)
	}
	if j.Policy.AvoidNodes != nil {
		plugins = append(plugins, PluginFunc(wireBadNodes))
	}
	if j.usesSupervisor() {
		plugins = append(plugins, PluginFunc(wireSupervisor))
	}
	return plugins
}

// runPlugins runs every plugin, and sorts a user's mistakes from other errors. After one
// of the latter there are no wirings, since a pod with only some of them would be wrong.
func runPlugins(t Topology) (wirings []Wiring, mistakes field.ErrorList, err error) {
	var failures []error
	for _, plugin := range t.Job.allPlugins() {
		var wiring Wiring
		fieldErrs, others := splitErrors(guard.Call(func() (err error) {
			wiring, err = plugin.Wire(t)
			return err
		}))
		mistakes = append(mistakes, fieldErrs...)
		failures = append(failures, others...)
		for i, resource := range wiring.Resources {
			if err := resource.check(); err != nil {
				failures = append(failures, fmt.Errorf("resource %d of %T %w", i, plugin, err))
			}
		}
		wirings = append(wirings, wiring)
	}
	if len(failures)+len(mistakes) == 0 && len(wirings) > 0 {
		if err := guard.Do(func() { mistakes = append(validateWiredMounts(t.Job, wirings), validateCommands(t.Job, wirings)...) }); err != nil {
			failures = append(failures, err)
		}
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
func topologyOf(state *jobState, snapshot Snapshot, incidents []policy.Incident) Topology {
	t := Topology{Job: state.job, Children: state.children, Objects: snapshot.Objects, Priorities: snapshot.Priorities, Now: state.now, Incidents: incidents}
	if len(t.Job.allPlugins())+len(t.Job.Monitors) == 0 {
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
		for _, at := range slices.SortedFunc(maps.Keys(state.kept), comparePlaces) {
			slot := state.slot(at)
			t.Children = append(t.Children, asNextAttempt(*state.child(slot), slot.Attempt()))
		}
	}
	return t
}

// waitFor returns the first of the plugins' waits that holds a role back, or nil.
func waitFor(wirings []Wiring, role string) *Wait {
	for _, wiring := range wirings {
		for i := range wiring.Waits {
			if names.Selects(wiring.Waits[i].Roles, role) {
				return &wiring.Waits[i]
			}
		}
	}
	return nil
}
