package jobs

import (
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/jobs/pods"
)

// A workList is every write that a job needs, however many that is. It only names the children
// and the replicas' Services, which are built once it is known how many of them fit the pass.
type workList struct {
	deleteChildren []*Child
	// forced are the pods that are stuck on a dead node.
	forced []Deletion
	// deleteAgain are the children and supporting objects that are half deleted.
	deleteAgain   []Object
	deleteObjects []Object
	// ensureServices are the replicas whose own Service is missing.
	ensureServices []Replica
	resources      resourceWork
	// listsResources is set if the plugins have said which supporting objects the job wants.
	listsResources bool
	suspendInPlace []*Child
	// halts stop the pods whose logs are to stay.
	halts []Update
	// markings give children their owner or their labels back.
	markings []Update
	// launch are the replicas whose child is to be made, or resumed or relabelled if it exists.
	launch []lifecycle.Member
	// wait is the time until a child or an object may have to be forced or deleted again, or zero.
	wait time.Duration
}

// listWork names what to delete, ensure, update and create.
func listWork(seen *reading, next *stepped, wired wirings) *workList {
	work := &workList{markings: listMarkings(next)}
	finished := next.out.State.Finished()
	for _, m := range next.out.Delete {
		// Our names are not random, so a second child of one index is somebody's doing. It is reported, and left alone.
		child := &next.children[m.Position]
		if child.Object == nil || (m.Standing == lifecycle.Duplicate && !finished && !next.suspended) {
			continue
		}
		// Clients wait for the Job of a lone pod, and read the log through it, after the job's end too.
		over := m.Replica.Ended || (m.Replica.Result != nil && m.Replica.AllExited)
		if !finished || !over || !seen.job.Role(m.Role).runsInJobs() || kindOf(child.Object) != batchKind {
			work.deleteChildren = append(work.deleteChildren, child)
		}
	}
	for _, m := range next.out.Halt {
		work.listHalt(seen.job, &next.children[m.Position])
	}
	for _, m := range next.out.Stop {
		if m.Standing != lifecycle.Kept && seen.job.KindOf(m.Role).Suspend != nil {
			work.suspendInPlace = append(work.suspendInPlace, &next.children[m.Position])
		}
	}
	if finished || (next.damage == nil && !seen.blind()) {
		var untilHalfDeleted time.Duration
		work.forced, work.wait = listForced(seen, next)
		work.deleteAgain, untilHalfDeleted = listHalfDeleted(seen, next)
		work.wait = limits.Sooner(work.wait, untilHalfDeleted)
	}

	switch {
	case finished:
		work.deleteObjects, work.resources.update = endTransientObjects(seen, next)
		work.deleteObjects = append(work.deleteObjects, servicesToCleanUp(seen, next)...)
	case next.followsSpec && wired.err == nil && !seen.readsFailed():
		work.listWanted(seen, next, wired)
	case next.suspended:
		work.deleteObjects = transientObjects(seen, nil)
	default:
		work.resources.update = listExecWithdrawals(seen)
	}

	for _, retention := range listRetentions(seen) {
		same := func(update Update) bool { return refOf(update.Old) == refOf(retention.Old) }
		work.resources.update = append(slices.DeleteFunc(work.resources.update, same), retention)
		work.deleteObjects = slices.DeleteFunc(work.deleteObjects, func(object Object) bool { return object == retention.Old })
	}
	work.deleteObjects = slices.DeleteFunc(work.deleteObjects, func(object Object) bool {
		return object.GetDeletionTimestamp() != nil || !seen.job.owns(object)
	})
	return work
}

// listWanted lists the supporting objects and the children of a job whose spec is followed.
func (w *workList) listWanted(seen *reading, next *stepped, wired wirings) {
	wanted := wantedResources(next, wired.all)
	w.resources = listResourceWork(seen, next, wanted)
	w.listsResources = true
	if !next.suspended && seen.snapshot.Unreadable[serviceKind] == nil {
		w.ensureServices, w.deleteObjects = listReplicaServices(seen, next)
	}
	w.deleteObjects = slices.Concat(w.deleteObjects, transientObjects(seen, wanted), w.resources.replace)
	if !next.suspended {
		w.deleteObjects = append(w.deleteObjects, objectsOutOfReach(seen, next, wanted)...)
	}
	if w.resources.unavailable {
		return
	}
	w.launch = slices.DeleteFunc(slices.Concat(next.out.Start, next.out.Create), func(m lifecycle.Member) bool {
		lacksOwnObject := w.resources.heldChildren.Len() > 0 && w.resources.heldChildren.Has(next.job.ChildName(m.Role, m.Index))
		return lacksOwnObject || (!next.suspended && waitFor(wired.all, m.Role) != nil)
	})
	w.launch = withoutHeldServices(seen, next, w.launch)
}

// listHalt stops a child and keeps its logs. One that cannot be stopped so is deleted.
func (w *workList) listHalt(job Job, child *Child) {
	pod := child.storedPod()
	if batch, isBatch := child.Object.(*batchv1.Job); isBatch && (pod == nil || !leavesRetriesToUs(batch)) {
		// The Job would replace a pod that has been stopped.
		if kept := listKeptPods(job, child); len(kept) > 0 {
			w.halts = append(w.halts, kept...)
			return
		}
		pod = nil
	}
	if pod == nil {
		if child.Object != nil {
			w.deleteChildren = append(w.deleteChildren, child)
		}
		return
	}
	if halted := ptr.To(*pod); pods.Halt(&halted.Spec) {
		w.halts = append(w.halts, Update{Old: pod, New: halted})
	}
}
