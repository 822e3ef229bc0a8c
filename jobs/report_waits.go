package jobs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobkit/jobkit/internal/ledger"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/status"
)

// waitOf is the most pressing thing that a job waits for, or nil. Each message names the
// object, its node, the cause, and the setting that would end the wait.
func waitOf(work *workList, s status.Job) *Wait {
	if hold, _ := holdOf(&work.wiredState); hold != nil {
		end := s.HoldTime.Add(hold.Limit).UTC().Format(time.RFC3339)
		return &Wait{Reason: status.ReasonSuspensionHeld, Message: strings.TrimPrefix(hold.Message+"; the job is suspended by "+end, "; ")}
	}
	switch {
	case s.Is(status.Suspended):
		return waitForSuspension(work)
	case s.Is(status.Running):
		// It has the replicas that it needs, so only a wait that holds up a replacement is news.
		return cmp.Or(waitForObject(work), waitForOldChild(work, hasFinalizer))
	}
	for _, find := range [...]func(*workList) *Wait{waitForPlugin, waitForObject, waitForBlockedChild, waitForOldAttempt, waitForBackoff, waitForTurn} {
		if wait := find(work); wait != nil {
			return wait
		}
	}
	for _, slot := range work.slotsWhere(isStarting) {
		return &Wait{Reason: status.ReasonStarting, Message: "waiting for " + work.child(slot).nameAndNode() + " to be ready" + startupAdvice(work)}
	}
	return &Wait{Reason: status.ReasonStarting, Message: "waiting for the replicas to be ready"}
}

func waitForPlugin(work *workList) *Wait {
	for i, role := range work.roles {
		if wait := waitFor(work.wirings, role.Name); wait != nil && work.ledger.Roles()[i].Started() && role.Replicas > 0 {
			return wait
		}
	}
	return nil
}

// waitForObject names a supporting object that is terminating, and so cannot be made again yet.
func waitForObject(work *workList) *Wait {
	for _, object := range work.seen.snapshot.Objects {
		if object.GetDeletionTimestamp() == nil || !work.seen.job.Owner.Controls(object) {
			continue
		}
		role, index, named := work.job.ParseChildName(object.GetName())
		replicas := named && kindOf(object) == serviceKind && work.desires(role, index)
		if replicas || slices.Contains(work.resources.terminating, refOf(object)) {
			message := fmt.Sprintf("waiting for %s %s to go: %s", kindOf(object).Kind, object.GetName(), pods.Terminating(object))
			return &Wait{Reason: status.ReasonTerminating, Message: message}
		}
	}
	return nil
}

func waitForBlockedChild(work *workList) *Wait {
	if why := work.firstWaitingChild(); why != "" {
		return &Wait{Reason: status.ReasonChildWaiting, Message: why + startupAdvice(work)}
	}
	return nil
}

// startupAdvice names the setting that bounds a job's start, if it applies and is not set.
func startupAdvice(work *workList) string {
	if work.job.Policy.StartupDeadlineSeconds != nil || work.job.Status.RunningTime != nil {
		return ""
	}
	return advice(work, "startupDeadlineSeconds would limit this wait")
}

// advice is left out for a kind such as JobSet, whose manifests have no run policy to set.
func advice(work *workList, words string) string {
	if work.job.PolicyPath != nil && work.seen.kind.Kind != podKind {
		return ""
	}
	return "; " + words
}

func waitForSuspension(work *workList) *Wait {
	return cmp.Or(waitForOldAttempt(work), waitForStopping(work))
}

// waitForOldAttempt names a child that a new one waits for. One that a finalizer holds comes first.
func waitForOldAttempt(work *workList) *Wait {
	wait := cmp.Or(waitForOldChild(work, hasFinalizer), waitForOldChild(work, func(*Child) bool { return true }))
	if wait == nil && firstStillStopping(&work.nextState) != nil {
		return waitForStopping(work)
	}
	return wait
}

// hasFinalizer leaves out the one by which a child waits for its own pods.
func hasFinalizer(child *Child) bool {
	holds := func(finalizer string) bool { return finalizer != metav1.FinalizerDeleteDependents }
	return child.Deleting && child.Object != nil && slices.ContainsFunc(child.Object.GetFinalizers(), holds)
}

// unnamedWait is the message that format 1 stores for this wait.
const unnamedWait = "waiting for the old attempt to go"

func waitForOldChild(work *workList, matches func(*Child) bool) *Wait {
	for at, slot := range work.slotsWhere((*ledger.Slot).HasRetiredChild) {
		child := work.child(slot)
		draining := work.ledger.Roles()[at.role].Draining()
		// A replacement that backs off does not wait for its predecessor yet.
		awaited := draining || (slot.Desired() && (!isDelayed(slot) || hasFinalizer(child)))
		if child.Gone || child.Object == nil || !awaited || !matches(child) {
			continue
		}
		if work.kept.Has(at) {
			if !draining || work.hasStopped(at) {
				continue
			}
			return &Wait{Reason: status.ReasonDraining, Message: "waiting for the processes in " + child.nameAndNode() + " to stop"}
		}
		message := "waiting for " + child.nameAndNode() + " to go"
		if child.Deleting {
			message += ": " + cmp.Or(work.whyWaiting(child), pods.Terminating(child.Object))
		}
		// An upgrade writes nothing for a job whose pods are leaving on time. Format 2 added advice to the message.
		onTime := child.Deleting && !hasFinalizer(child) && child.Object.GetDeletionTimestamp().Add(removalTime).After(work.now)
		if stored := work.seen.job.Status.Condition(status.Reconciling).Message; onTime && (stored == unnamedWait || strings.HasPrefix(stored, message+"; ")) {
			message = stored
		}
		return &Wait{Reason: status.ReasonDraining, Message: message}
	}
	return nil
}

// waitForStopping names a child that is suspended in place and still has pods.
func waitForStopping(work *workList) *Wait {
	for _, slot := range work.slotsWhere(isStopping) {
		child := work.child(slot)
		message := "waiting for the pods of " + child.name() + " to go"
		if child.Waiting != "" {
			message += ": " + child.Waiting
		}
		return &Wait{Reason: status.ReasonDraining, Message: message}
	}
	return nil
}

func waitForBackoff(work *workList) *Wait {
	for at, slot := range work.slotsWhere(func(slot *ledger.Slot) bool { return slot.Desired() && isDelayed(slot) }) {
		until, _ := slot.NotBefore()
		return &Wait{Reason: status.ReasonBackingOff, Message: fmt.Sprintf("%s is replaced at %s", work.childName(at), until.UTC().Format(time.RFC3339))}
	}
	return nil
}

func waitForTurn(work *workList) *Wait {
	for i, role := range work.roles {
		if work.ledger.Roles()[i].Started() || role.Replicas == 0 {
			continue
		}
		if dependency := work.awaited(i); dependency != nil {
			message := fmt.Sprintf("%s waits until %s is %s", role.Name, dependency.After, cmp.Or(dependency.Until, Ready))
			return &Wait{Reason: status.ReasonStartOrder, Message: message}
		}
	}
	return nil
}
