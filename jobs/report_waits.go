package jobs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobkit/jobkit/internal/stored"
	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/status"
)

// wait is the most pressing thing that a job waits for, or nil. Each message names the
// object, its node, the cause, and the setting that would end the wait.
func (p planner) wait(s status.Job) *Wait {
	if hold := p.wired.hold(p.next); hold != nil {
		end := s.HoldTime.Add(hold.Limit).UTC().Format(time.RFC3339)
		return &Wait{Reason: status.ReasonSuspensionHeld, Message: strings.TrimPrefix(hold.Message+"; the job is suspended by "+end, "; ")}
	}
	switch {
	case s.Is(status.Suspended):
		return p.waitForOldAttempt()
	case s.Is(status.Running):
		// It has the replicas that it needs, so only a wait that holds up a replacement is news.
		return cmp.Or(p.waitForObject(), p.waitForOldChild(hasFinalizer))
	}
	for _, find := range [...]func() *Wait{p.waitForPlugin, p.waitForObject, p.waitForBlockedChild, p.waitForOldAttempt, p.waitForBackoff, p.waitForTurn} {
		if wait := find(); wait != nil {
			return wait
		}
	}
	if i := slices.IndexFunc(p.next.unsettled, member.isStarting); i >= 0 {
		return &Wait{Reason: status.ReasonStarting, Message: "waiting for " + p.next.unsettled[i].child.nameAndNode() + " to be ready" + p.startupAdvice()}
	}
	return &Wait{Reason: status.ReasonStarting, Message: "waiting for the replicas to be ready"}
}

// first returns the lifecycle's first wait of a kind.
func (p planner) first(what lifecycle.Awaited) (lifecycle.Wait, bool) {
	for _, wait := range p.next.out.Waits {
		if wait.For == what {
			return wait, true
		}
	}
	return lifecycle.Wait{}, false
}

func (p planner) waitForPlugin() *Wait {
	for _, role := range p.next.roles {
		if wait := waitFor(p.wired.all, role.Name); wait != nil && p.next.out.State.Roles[role.Name].Started && role.Replicas > 0 {
			return wait
		}
	}
	return nil
}

// waitForObject names a supporting object that is terminating, and so cannot be made again yet.
func (p planner) waitForObject() *Wait {
	for _, object := range p.seen.snapshot.Objects {
		if object.GetDeletionTimestamp() == nil || !p.seen.job.owns(object) {
			continue
		}
		role, index, named := p.seen.job.ParseChildName(object.GetName())
		replicas := named && kindOf(object) == serviceKind && p.next.out.Wants(role, index)
		if replicas || slices.Contains(p.work.resources.terminating, refOf(object)) {
			message := fmt.Sprintf("waiting for %s %s to go: %s", kindOf(object).Kind, object.GetName(), pods.Terminating(object))
			return &Wait{Reason: status.ReasonTerminating, Message: message}
		}
	}
	return nil
}

func (p planner) waitForBlockedChild() *Wait {
	if why := p.next.firstWaitingChild(p.seen.snapshot.Events); why != "" {
		return &Wait{Reason: status.ReasonChildWaiting, Message: why + p.startupAdvice()}
	}
	return nil
}

// startupAdvice names the setting that bounds a job's start, if it applies and is not set.
func (p planner) startupAdvice() string {
	if job := p.next.job; job.Policy.StartupDeadlineSeconds != nil || job.Status.RunningTime != nil || job.Dialect.NoRunPolicy {
		return ""
	}
	return "; startupDeadlineSeconds would limit this wait"
}

// waitForOldAttempt names a child that a new one waits for. One that a finalizer holds comes first.
func (p planner) waitForOldAttempt() *Wait {
	return cmp.Or(p.waitForOldChild(hasFinalizer), p.waitForOldChild(func(*Child) bool { return true }), p.waitForStopping())
}

// hasFinalizer leaves out the one by which a child waits for its own pods.
func hasFinalizer(child *Child) bool {
	holds := func(finalizer string) bool { return finalizer != metav1.FinalizerDeleteDependents }
	return child.Deleting && child.Object != nil && slices.ContainsFunc(child.Object.GetFinalizers(), holds)
}

func (p planner) waitForOldChild(matches func(*Child) bool) *Wait {
	for _, wait := range p.next.out.Waits {
		if wait.For != lifecycle.OldAttempt && wait.For != lifecycle.Predecessor && wait.For != lifecycle.Processes {
			continue
		}
		child := &p.next.children[wait.Position]
		// A replacement that backs off does not wait for its predecessor yet.
		backsOff := wait.For == lifecycle.Predecessor && !wait.Until.IsZero() && !hasFinalizer(child)
		if child.Gone || child.Object == nil || backsOff || !matches(child) {
			continue
		}
		if wait.For == lifecycle.Processes {
			return &Wait{Reason: status.ReasonDraining, Message: "waiting for the processes in " + child.nameAndNode() + " to stop"}
		}
		message := "waiting for " + child.nameAndNode() + " to go"
		if child.Deleting {
			message += ": " + cmp.Or(whyWaiting(p.seen.job.Policy, child), pods.Terminating(child.Object))
		}
		// An upgrade writes nothing for a job whose pods are leaving on time.
		if child.Deleting && !hasFinalizer(child) && child.Object.GetDeletionTimestamp().Add(removalTime).After(p.next.now) {
			message = stored.DrainMessage(p.seen.job.Status, message)
		}
		return &Wait{Reason: status.ReasonDraining, Message: message}
	}
	return nil
}

// waitForStopping names a child that is suspended in place and still has pods.
func (p planner) waitForStopping() *Wait {
	wait, found := p.first(lifecycle.Suspension)
	if !found {
		return nil
	}
	child := &p.next.children[wait.Position]
	message := "waiting for the pods of " + child.name() + " to go"
	if child.Waiting != "" {
		message += ": " + child.Waiting
	}
	return &Wait{Reason: status.ReasonDraining, Message: message}
}

func (p planner) waitForBackoff() *Wait {
	wait, found := p.first(lifecycle.Backoff)
	if !found {
		return nil
	}
	message := fmt.Sprintf("%s is replaced at %s", p.seen.job.ChildName(wait.Role, wait.Index), wait.Until.UTC().Format(time.RFC3339))
	return &Wait{Reason: status.ReasonBackingOff, Message: message}
}

func (p planner) waitForTurn() *Wait {
	wait, found := p.first(lifecycle.Turn)
	if !found {
		return nil
	}
	milestone := Ready
	if wait.Dependency.UntilComplete {
		milestone = Complete
	}
	return &Wait{Reason: status.ReasonStartOrder, Message: fmt.Sprintf("%s waits until %s is %s", wait.Role, wait.Dependency.After, milestone)}
}
