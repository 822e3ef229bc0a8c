package jobs

import (
	"slices"
	"strings"
	"time"

	"github.com/jobkit/jobkit/internal/ledger"
)

// A workList is the fifth stage's result: every write that the job needs, however many
// that is. It only names the children and the replicas' Services, which are built later.
type workList struct {
	wiredState

	deleteChildren []*Child
	deleteObjects  []Object
	// forced are the pods that are stuck on a dead node, and untilForced the time until another may be, or zero.
	forced      []Deletion
	untilForced time.Duration
	// deleteAgain are the children and supporting objects that are half deleted.
	deleteAgain []Object
	// markings give children their owner or their labels back.
	markings []Update
	// ensureServices are the replicas whose own Service is missing.
	ensureServices []place
	resources      resourceWork
	// listsResources is set if the plugins have said which supporting objects the job wants.
	listsResources bool
	suspendInPlace []*Child
	// launch are the replicas whose child is to be made, or resumed or relabelled if it exists.
	launch []place

	// startsClock is set if some role may have children, so that the job's deadlines run.
	startsClock bool
	cleanUp     cleanUpWork
	// untilHalfDeleted is the time until an object that is on its way out may have to be deleted again.
	untilHalfDeleted time.Duration
}

// listWork names what to delete, ensure, update and create.
func listWork(wired wiredState) *workList {
	work := &workList{wiredState: wired}
	state, seen := &wired.jobState, wired.seen
	may := wired.mode.may()

	if may.deleteRetired {
		work.deleteChildren = retiredChildren(state)
	}
	if may.forceDelete {
		work.forced, work.untilForced = listForced(seen)
		work.deleteAgain, work.untilHalfDeleted = listHalfDeleted(seen)
	}
	if wired.suspended && seen.kind.Suspend != nil {
		work.suspendInPlace = childrenToSuspend(state)
	} else if wired.suspended {
		// A stray has no index to retire, but holds resources like any other child.
		work.deleteChildren = append(work.deleteChildren, seen.strays...)
	}

	switch {
	case may.cleanUp:
		work.cleanUp = childrenToCleanUp(state, seen.strays)
		work.deleteChildren = work.cleanUp.doomed
		work.deleteObjects = append(transientObjects(seen, nil), servicesToCleanUp(seen)...)
	case may.followSpec && wired.pluginErr == nil && !seen.readsFailed():
		wanted := wantedResources(&wired)
		work.resources = listResourceWork(&wired, wanted)
		work.listsResources = true
		if !wired.suspended && seen.snapshot.Unreadable[serviceKind] == nil {
			work.ensureServices, work.deleteObjects = listReplicaServices(state, seen)
		}
		work.deleteObjects = slices.Concat(work.deleteObjects, transientObjects(seen, wanted), work.resources.replace)
		if !wired.suspended {
			work.deleteObjects = append(work.deleteObjects, objectsOutOfReach(&wired, wanted)...)
		}
		work.launch, work.startsClock = childrenToLaunch(&wired, work.resources.unavailable)
		work.launch = withoutHeldServices(work, work.launch)
		if held := work.resources.heldChildren; held.Len() > 0 {
			work.launch = slices.DeleteFunc(work.launch, func(at place) bool { return held.Has(work.childName(at)) })
		}
	case wired.suspended:
		work.deleteObjects = transientObjects(seen, nil)
	default:
		work.resources.update = listExecWithdrawals(seen)
	}

	work.deleteChildren = slices.DeleteFunc(work.deleteChildren, func(child *Child) bool { return child.Deleting || child.Gone })
	work.markings = listMarkings(state)
	for _, retention := range listRetentions(seen) {
		same := func(update Update) bool { return refOf(update.Old) == refOf(retention.Old) }
		work.resources.update = append(slices.DeleteFunc(work.resources.update, same), retention)
		work.deleteObjects = slices.DeleteFunc(work.deleteObjects, func(object Object) bool { return object == retention.Old })
	}
	work.deleteObjects = slices.DeleteFunc(work.deleteObjects, func(object Object) bool {
		return object.GetDeletionTimestamp() != nil || !seen.job.Owner.Controls(object)
	})
	return work
}

func retiredChildren(state *jobState) []*Child {
	var children []*Child
	for at, slot := range state.slotsWhere((*ledger.Slot).HasRetiredChild) {
		if !state.kept.Has(at) {
			children = append(children, state.child(slot))
		}
	}
	return children
}

func childrenToSuspend(state *jobState) []*Child {
	var children []*Child
	for _, slot := range state.slotsWhere((*ledger.Slot).HasCurrentChild) {
		if child := state.child(slot); !child.Suspended && !child.Ended && !child.Deleting {
			children = append(children, child)
		}
	}
	return children
}

// childrenToLaunch lists the replicas whose child is missing or kept and may be made, or is
// suspended in place and may resume. It also reports whether any role's turn has come.
func childrenToLaunch(wired *wiredState, resourcesUnavailable bool) (launch []place, turnHasCome bool) {
	stillStopping := firstStillStopping(&wired.nextState)
	for position, role := range wired.roles {
		if role.Size() == 0 || !mayLaunch(wired, position) {
			continue
		}
		turnHasCome = true
		slots := &wired.ledger.Roles()[position]
		if slots.Draining() || resourcesUnavailable || stillStopping != nil {
			continue
		}
		for index := range slots.Len() {
			slot := slots.Slot(index)
			_, delayed := slot.NotBefore()
			missing := (!slot.HasChild() || wired.kept.Has(place{position, index})) && !delayed
			resumable := slot.Child().Suspended && slot.HasCurrentChild() && !wired.suspended
			if (missing || resumable) && slot.Desired() && !slot.Succeeded() {
				launch = append(launch, place{position, index})
			}
		}
	}
	return launch, turnHasCome
}

// firstStillStopping returns, for a job that resumes, a child that is suspended in place and still has pods.
func firstStillStopping(next *nextState) *Child {
	if next.seen.kind.Suspend == nil || next.suspended || next.job.Policy.OverlapAttempts {
		return nil
	}
	for _, slot := range next.slotsWhere(isStopping) {
		return next.child(slot)
	}
	return nil
}

func isStopping(slot *ledger.Slot) bool { return slot.Child().Suspended && slot.Child().Active }

// mayLaunch reports whether a role's children may be made. A suspended job makes those that
// can be made suspended, for the roles that wait for no other.
func mayLaunch(wired *wiredState, role int) bool {
	name := wired.roles[role].Name
	if !wired.suspended {
		return wired.mode != modeHolding && wired.ledger.Roles()[role].Started() && waitFor(wired.wirings, name) == nil
	}
	waits := func(dependency Dependency) bool { return strings.EqualFold(dependency.Role, name) }
	return wired.seen.kind.Suspend != nil && (wired.seen.kind.MakeAllSuspended || !slices.ContainsFunc(wired.job.Policy.StartOrder, waits))
}
