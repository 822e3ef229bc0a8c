package jobs

import (
	"errors"
	"fmt"
	"slices"

	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/internal/check"
	"github.com/jobkit/jobkit/internal/guard"
	"github.com/jobkit/jobkit/jobs/lifecycle"
)

// wirings are what the plugins ask for.
type wirings struct {
	all []Wiring
	// mistakes are the user's, found by a plugin.
	mistakes field.ErrorList
	// err is any other error of a plugin's.
	err error
	// updates are those that Annotate and Adjust call for.
	updates []Update
}

// wire runs the plugins on the result of a step.
func wire(seen *reading, next *stepped) (wired wirings) {
	if !seen.followsSpec() || seen.readsFailed() || next.damage != nil {
		return wired
	}
	if next.followsSpec {
		wired.all, wired.mistakes, wired.err = runPlugins(topologyOf(seen, next))
		return wired
	}
	// The job has just finished. That outcome stands only if the plugins accept the spec.
	before := survey(seen)
	before.out.Incidents = next.out.Incidents
	wired.all, wired.mistakes, _ = runPlugins(topologyOf(seen, before))
	return wired
}

// hold returns the first of the plugins' holds that is in force, or nil.
func (w wirings) hold(next *stepped) *Hold {
	since := next.out.State.HoldTime
	for _, wiring := range w.all {
		if since != nil && wiring.Hold != nil && since.Add(wiring.Hold.Limit).After(next.now) {
			return wiring.Hold
		}
	}
	return nil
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
	if slices.ContainsFunc(j.Roles, j.supervises) {
		plugins = append(plugins, PluginFunc(wireSupervision))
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
	if t.Job.hasPodsInJobs() {
		wirings = append(wirings, replacesUnfitJobs(t.Job, wirings))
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

// topologyOf is what plugins and monitors see.
func topologyOf(seen *reading, next *stepped) Topology {
	snapshot := seen.snapshot
	t := Topology{
		Job: next.job, Children: next.children, Incidents: next.out.Incidents, Now: next.now,
		Objects: snapshot.Objects, Priorities: snapshot.Priorities, Nodes: snapshot.Nodes, DeadNodes: snapshot.DeadNodes,
	}
	t.Job.Roles = next.roles
	// Usually every child is in play, and the list needs no copy.
	if next.inPlay == len(next.children) {
		return t
	}
	t.Children = make([]Child, 0, next.inPlay)
	for m := range next.members() {
		t.Children = append(t.Children, *m.child)
	}
	for _, m := range next.unsettled {
		if m.Standing == lifecycle.Kept {
			t.Children = append(t.Children, asNextAttempt(*m.child, m.Attempt))
		}
	}
	return t
}

// asNextAttempt is a kept child as plugins see it: a peer of the new pods, that is not ready yet.
func asNextAttempt(child Child, attempt int32) Child {
	child.Attempt = attempt
	child.Result = nil
	child.Ready = false
	child.Ended = false
	return child
}

// waitFor returns the first of the plugins' waits that holds a role back, or nil.
func waitFor(wirings []Wiring, role string) *Wait {
	for _, wiring := range wirings {
		for i := range wiring.Waits {
			if check.SelectsRole(wiring.Waits[i].Roles, role) {
				return &wiring.Waits[i]
			}
		}
	}
	return nil
}
