package jobstest

import (
	"maps"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/apiobject"
	"github.com/jobkit/jobkit/internal/protocol"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

// mishap is something that a cluster's other users, its policies or a faulty plugin do to a job.
func (w *world) mishap(e event) {
	run := w.runs[pick(&e.a, len(w.runs))]
	switch n := pick(&e.what, 12); {
	case run.gone:
	case n < 3:
		_ = Forbid(w.banFor(run, e))(run) // the verb is a known one
	case n < 4:
		w.breakPlugin(run, e)
	case n < 6:
		w.mend(run)
	case n < 9:
		w.strip(run, e)
	case n < 10 && run.supervised && pick(&e.c, 2) == 0:
		w.failRank(run, e)
	case n < 10:
		w.collect(run, e)
	default:
		w.checkStops(run, e)
	}
}

func (w *world) banFor(run *Run, e event) (verb, target string) {
	verb = [...]string{verbList, verbCreate, verbUpdate, verbDelete}[pick(&e.b, 4)]
	if verb != verbList && pick(&e.b, 2) == 0 {
		role := run.job.Roles[pick(&e.c, len(run.job.Roles))]
		return verb, run.short(run.job.ChildName(role.Name, int32(pick(&e.c, int(max(role.Replicas, 1))))))
	}
	targets := []string{run.job.ChildKind().Kind.Kind, "Service"}
	for _, kind := range run.job.ChildKinds()[1:] {
		targets = append(targets, kind.Kind.Kind)
	}
	for _, name := range run.job.Status.ResourceKinds {
		if kind, ok := apiobject.ParseKind(name); ok {
			targets = append(targets, kind.Kind)
		}
	}
	return verb, targets[pick(&e.c, len(targets))]
}

func (w *world) breakPlugin(run *Run, e event) {
	if b := run.binding; b != nil && len(b.others) > 0 && pick(&e.c, 2) == 0 {
		other := b.others[pick(&e.c, len(b.others))]
		run.deprived = Delete(kindOf(other).Kind, other.GetName())(run) == nil || run.deprived
		return
	}
	how := pick(&e.b, 3)
	w.note(run, [...]string{"a plugin fails", "a plugin panics", "a plugin's Edit panics"}[how])
	run.breakage = jobs.PluginFunc(func(jobs.Topology) (jobs.Wiring, error) {
		switch how {
		case 0:
			return jobs.Wiring{}, errInjected
		case 1:
			panic(errInjected)
		}
		return jobs.Wiring{Edit: func(jobs.Draft) { panic(errInjected) }}, nil
	})
}

// mend ends a job's bans and its plugin's failure.
func (w *world) mend(run *Run) {
	if run.breakage != nil {
		w.note(run, "the plugin is mended")
	}
	run.breakage = nil
	if run.deprived {
		run.deprived = false
		_ = Put(run.binding.others...)(run) // they were put once before
	}
	_ = Allow()(run) // it cannot fail
}

// strip takes a label or the owner off one of a job's objects. It leaves one of the two, for
// an object with neither is nobody's.
func (w *world) strip(run *Run, e event) {
	refs := slices.SortedFunc(maps.Keys(run.records), compareRefs)
	if len(refs) == 0 {
		return
	}
	r := run.records[refs[pick(&e.b, len(refs))]]
	if !run.job.Owner.Controls(r.object) {
		return
	}
	if pick(&e.c, 3) == 0 && !r.unlabelled {
		w.orphan(r)
		return
	}
	keys := slices.Sorted(maps.Keys(r.object.GetLabels()))
	if len(keys) > 0 {
		w.unlabel(r, keys[pick(&e.c, len(keys))])
	}
}

// failRank has one rank begin to fail, and another lose it, before the first has exited.
func (w *world) failRank(run *Run, e event) {
	awaited := run.Awaited()
	if len(awaited) < 2 {
		return
	}
	first := pick(&e.b, len(awaited))
	culprit, peer := awaited[first], awaited[(first+1)%len(awaited)]
	_ = Together(Raise(culprit, "ValueError: injected"), LosePeer(peer))(run) // either may have no supervisor
}

// collect has a child succeed and be collected at once.
func (w *world) collect(run *Run, e event) {
	if awaited := run.Awaited(); len(awaited) > 0 {
		name := awaited[pick(&e.b, len(awaited))]
		_ = Together(Exit(name, 0), Remove(name))(run) // the child runs
	}
}

// longestHold is as long as a plugin may hold up a suspension under stress.
const longestHold = 24 * time.Hour

// checkStops suspends a job, or lets its deadline pass, and wants that to take effect
// whatever faults the job is under.
func (w *world) checkStops(run *Run, e event) {
	byDeadline := pick(&e.b, 4) == 0
	if byDeadline {
		_ = editing("set a deadline", func(job *jobs.Job) { job.Policy.ActiveDeadlineSeconds = ptr.To[int64](1) })(run) // the job exists
	} else {
		_ = Suspend()(run)
	}
	w.chaos.strike = nil
	const passes = 4
	for range passes {
		w.chaos.catchUp()
		w.note(run, "every cache catches up, and there is a pass")
		if err := w.reconcile(run, run.version); err != nil {
			w.violate("a pass failed: %w", err)
		}
		w.clock.now = w.clock.now.Add(time.Second)
		if run.Status().HoldTime != nil {
			w.clock.now = w.clock.now.Add(longestHold)
		}
	}

	s := run.Status()
	stalled := s.Condition(status.Stalled)
	switch {
	case run.gone || (s.Finished() && s.Condition(status.Failed).Reason != status.ReasonDeadlineExceeded):
	case !byDeadline || run.job.Policy.Suspend || s.Finished():
		if !s.Is(status.Suspended) && !s.Finished() && s.Is(status.Created) {
			w.violate("a suspension did not take effect")
		}
		w.checkStopped(run)
	case s.Grant != nil && s.StartTime != nil && (s.Grant.AdmitTime == nil || s.Grant.WaitedSeconds > 0):
		// Its deadline stands still while it waits for room again.
	case s.StartTime != nil && w.clock.now.Sub(s.StartTime.Time) > 2*time.Second,
		stalled.Reason == status.ReasonInvalidSpec && w.clock.now.Sub(stalled.LastTransitionTime.Time) > 2*time.Second:
		w.violate("a deadline did not take effect")
	}
}

// checkStopped wants no child to run on, unless the call that would stop it is forbidden.
func (w *world) checkStopped(run *Run) {
	unlistable := func(kind jobs.ChildKind) bool { return run.refusal(verbList, jobs.Ref{Kind: kind.Kind}) != nil }
	for _, r := range run.children() {
		ref := keyOf(r.object).Ref
		verb := verbDelete
		if run.job.KindOf(r.Role).Suspend != nil && !run.Status().Finished() && !retired(run.Status(), r.Replica) {
			verb = verbUpdate
		}
		forbidden := run.refusal(verb, ref) != nil || slices.ContainsFunc(run.job.ChildKinds(), unlistable)
		crashed := r.process != nil && r.process.state == protocol.Failed && run.job.KindOf(r.Role).Suspend == nil
		if (r.running() || r.startable()) && !crashed && !forbidden && run.isTraceable(r) {
			w.violate("%s runs on, though its job is %s", ref.Name, run.Status().State())
		}
	}
}
