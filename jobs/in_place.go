package jobs

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/ledger"
	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/internal/protocol"
	"github.com/jobkit/jobkit/internal/variables"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

// A restart in place retires children as any restart does, and lists those that it keeps in the
// same status. A kept child is not deleted. Its supervisor is told to stop, and once the old
// attempt has gone the child is relabelled as the new one's, where another would be created.

// silentWork is how long a program that prints nothing must run to be taken to have worked.
const silentWork = 10 * time.Minute

// loadKept returns the places of the kept children that are still of an earlier attempt.
func loadKept(state *jobState) sets.Set[place] {
	var kept sets.Set[place]
	for id := range keptIndexes(state.job.Status) {
		at := place{state.ledger.Find(id.role), id.index}
		if at.role >= 0 && at.index < state.ledger.Roles()[at.role].Len() && state.slot(at).HasRetiredChild() {
			if kept == nil {
				kept = sets.New[place]()
			}
			kept.Insert(at)
		}
	}
	return kept
}

// headway is how far the attempt that a restart ends has come.
type headway struct {
	// worked is set if it got further than the one before.
	worked bool
	// step is what the next attempt must pass.
	step int64
}

// headwayOf looks at the children that the causes restart. Where there are steps, they decide. A crash at
// the step that the job had reached before is no progress, even in new pods that know nothing of that.
func headwayOf(seen *observation, causes []policy.Incident) headway {
	before := ptr.Deref(seen.job.Status.InPlace, status.InPlace{}).Step
	var step int64
	var stepped, steppedFurther, printedNews, ranLong bool
	for at, slot := range seen.slotsWhere(hasWantedChild) {
		process := seen.child(slot).Process
		if process == nil || !slices.ContainsFunc(causes, func(cause policy.Incident) bool { return restartsRole(cause, seen.roles[at.role].Name) }) {
			continue
		}
		started := process.Activity.Started
		ranLong = ranLong || (!started.IsZero() && seen.now.Sub(started) >= silentWork)
		printedNews = printedNews || process.Worked
		if !process.Activity.Step.IsZero() {
			stepped = true
			steppedFurther = steppedFurther || process.Worked
			step = max(step, process.Step)
		}
	}

	switch {
	case !stepped:
		// With a deadline, a long silence is a hang and no work.
		return headway{worked: printedNews || (ranLong && seen.job.Policy.ProgressDeadlineSeconds == nil), step: before}
	case (steppedFurther && step > before) || (ranLong && step != before):
		// The steps of a long run may be lower, as when they begin again with each epoch.
		return headway{worked: true, step: step}
	}
	return headway{step: max(step, before)}
}

// restartsRole reports whether an incident restarts every replica of a role.
func restartsRole(cause policy.Incident, role string) bool {
	return cause.Verdict.Action == RestartJob || (cause.Verdict.Action == RestartRole && cause.Role == role)
}

// keepSoundChildren adds to the kept children those that a restart has just retired and that
// can run again. The state's ledger is the one after the restart.
func (n *nextState) keepSoundChildren(s status.Job, made headway) status.Job {
	seen := n.seen
	if !seen.job.Policy.RestartInPlace || !slices.ContainsFunc(n.causes, restartsPeers) {
		return s
	}
	record := ptr.Deref(s.InPlace, status.InPlace{})
	var inPlace bool
	inPlace, record.Fruitless = policy.InPlace(record.Fruitless, made.worked)
	record.Step = made.step
	restarted := func(at place) bool {
		return slices.ContainsFunc(n.causes, func(cause policy.Incident) bool { return restartsRole(cause, n.roles[at.role].Name) })
	}
	n.kept = n.kept.Clone()
	added := false
	for at, slot := range seen.slotsWhere(hasWantedChild) {
		child := seen.child(slot)
		// A pod that has not started has no supervisor to say that it will not.
		runs := child.Process != nil && (child.Process.Heard || child.Ready)
		if inPlace && restarted(at) && runs && n.isSound(slot, s) {
			n.kept.Insert(at)
			added = true
		}
	}
	if !inPlace {
		maps.DeleteFunc(n.kept, func(at place, _ sets.Empty) bool { return restarted(at) })
	}
	if added && !n.keepsOlderPod() {
		record.Restarts = min(record.Restarts+1, limits.Count)
		if n.endsRendezvous() {
			record.Rendezvous = min(record.Rendezvous+1, limits.Count)
		}
	}
	s.InPlace = &record
	return s
}

// isSound reports whether a slot's child could run another attempt. A failure of its processes is no obstacle.
func (n *nextState) isSound(slot *ledger.Slot, s status.Job) bool {
	child := n.child(slot)
	ownResult := child.Result != nil && !n.seen.heldResults.Has(slot.Position())
	if child.Process == nil || child.Process.Leaving || ownResult || child.Deleting || child.Gone || child.Suspended || child.nodeFailed() {
		return false
	}
	if n.seen.stoppedInHold.Has(slot.Position()) || child.Damage != "" || child.Process.NeedsNewPod || n.job.gatesOnReadiness(n.job.Role(child.Role)) {
		return false
	}
	_, never := nodesToAvoid(n.job.Policy, s, n.now)
	return !slices.Contains(never, child.Node)
}

// gatesOnReadiness reports whether another role waits for a role's readiness probe. After a restart in place
// the kubelet would still show that probe's last result, and the other role would start too soon.
func (j Job) gatesOnReadiness(role Role) bool {
	waits := func(d Dependency) bool { return strings.EqualFold(d.After, role.Name) && d.Until != Complete }
	return slices.ContainsFunc(j.Policy.StartOrder, waits) && role.Main().ReadinessProbe != nil
}

// keepsOlderPod reports whether a kept pod is from before an edit of the spec. A restart takes
// edits up, so all pods are then replaced: a new one would take its peers' old values.
func (n *nextState) keepsOlderPod() bool {
	generation := strconv.FormatInt(n.job.Owner.Generation, 10)
	for at := range n.kept {
		if pod := n.child(n.slot(at)).Pod; pod != nil && pod.Annotations[n.job.label(annotationGeneration)] != generation {
			return true
		}
	}
	return false
}

// endsRendezvous reports whether no child that runs on has a rendezvous, which the restarted ones would have to share.
func (n *nextState) endsRendezvous() bool {
	for _, slot := range n.slotsWhere(isUnfinished) {
		child := n.child(slot)
		if child.Pod != nil && variables.Find(pods.Main(&child.Pod.Spec, n.job.mainOf(child, child.Pod)), protocol.RendezvousVariable) != nil {
			return false
		}
	}
	return true
}

// dropUnsoundKept gives up the kept children that cannot run again after all, or that have not
// stopped in time. They are then deleted as any retired child is.
func (n *nextState) dropUnsoundKept(s status.Job) {
	if len(n.kept) == 0 {
		return
	}
	if s.Finished() || n.suspended {
		n.kept = nil
		return
	}
	if !n.mode.may().followSpec {
		return
	}
	dropAll := !n.job.Policy.RestartInPlace || n.keepsOlderPod()
	before := len(n.kept)
	n.kept = n.kept.Clone()
	maps.DeleteFunc(n.kept, func(at place, _ sets.Empty) bool {
		slot := n.slot(at)
		if dropAll || !slot.Desired() || !n.isSound(slot, s) {
			return true
		}
		left, awaited := n.untilStopLimit(at)
		return awaited && left <= 0
	})
	// A cache may not show that one of them has been relabelled already.
	n.needsLiveRead = n.needsLiveRead || len(n.kept) < before
}

// hasStopped reports whether a slot's child is kept, and has nothing left of an earlier attempt.
func (s *jobState) hasStopped(at place) bool {
	if !s.kept.Has(at) {
		return false
	}
	slot := s.slot(at)
	process := s.child(slot).Process
	return process != nil && process.Stopped && process.Attempt == slot.Attempt()
}

// untilStopLimit is the time that a kept child has left to stop, if the job waits for that.
// It runs from when the hub had the order, so an operator's outage is not held against the child.
func (s *jobState) untilStopLimit(at place) (left time.Duration, awaited bool) {
	slot := s.slot(at)
	process := s.child(slot).Process
	if !s.ledger.Roles()[at.role].Draining() || process == nil || process.Attempt != slot.Attempt() || process.Stopped {
		return 0, false
	}
	return process.Since.Add(process.Grace + policy.StopLimit).Sub(s.now), true
}

// nextStopCheck is the time until a kept child may have to be given up, or zero for never.
func nextStopCheck(state *jobState) time.Duration {
	var next time.Duration
	for at := range state.kept {
		if left, awaited := state.untilStopLimit(at); awaited {
			next = limits.Sooner(next, left)
		}
	}
	return next
}

// withKept returns the status with the state's kept children.
func withKept(s status.Job, state *jobState) status.Job {
	if s.InPlace == nil {
		return s
	}
	byRole := map[string][]int32{}
	for _, at := range slices.SortedFunc(maps.Keys(state.kept), comparePlaces) {
		name := state.ledger.Roles()[at.role].Name()
		byRole[name] = append(byRole[name], at.index)
	}
	s.InPlace = new(*s.InPlace)
	s.InPlace.Kept = nil
	if len(byRole) > 0 {
		s.InPlace.Kept = map[string]status.Indexes{}
	}
	for role, indexes := range byRole {
		s.InPlace.Kept[role] = status.IndexesOf(indexes...)
	}
	return s
}

func comparePlaces(a, b place) int {
	return cmp.Or(cmp.Compare(a.role, b.role), cmp.Compare(a.index, b.index))
}

// asNextAttempt is a kept child as plugins see it: a peer of the new pods, that is not ready yet.
func asNextAttempt(child Child, attempt int32) Child {
	child.Attempt = attempt
	child.Result = nil
	child.Ready = false
	child.Ended = false
	return child
}

// relabel is the update that makes a kept child the one that would be built now. It carries the order to start.
func relabel(have, want Object) Update {
	relabelled := copyOf(have)
	relabelled.SetLabels(labels.Merge(have.GetLabels(), want.GetLabels()))
	relabelled.SetAnnotations(labels.Merge(have.GetAnnotations(), want.GetAnnotations()))
	return Update{Old: have, New: relabelled}
}
