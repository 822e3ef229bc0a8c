package jobs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jobkit/jobkit/internal/apiobject"
	"github.com/jobkit/jobkit/internal/text"
	"github.com/jobkit/jobkit/status"
)

const (
	maxWarnings = 8
	// maxMistakes is how many of an invalid spec's mistakes its condition lists.
	maxMistakes = 20
)

// withConditions returns the status with Running up to date, and with why the job waits. The
// fault is the error of a plugin or of the kind of child, if there was one.
func (p planner) withConditions(s status.Job, hasWrites bool, fault error) status.Job {
	job, now := p.seen.job, p.next.now
	if s.StartTime == nil && s.Is(status.Stalled) && s.ObservedGeneration != job.Status.ObservedGeneration {
		s = s.Proceed() // so that deadlines run from this edit, which may be the one that resumes the job
	}
	if s.Finished() {
		return s
	}
	if doubt := p.doubt(); doubt != nil {
		return s.Enter(status.Stalled, doubt.Reason, doubt.Message, now)
	}
	if p.next.mayStart() && p.next.out.State.Phase == status.Running {
		s = job.enter(s, status.Running, "is running", now)
	} else if p.next.mayStart() && s.Is(status.Running) {
		s = job.backToCreated(s, "ReplicasNotReady", now)
	}
	if fault != nil {
		return s.Enter(status.Stalled, status.ReasonPluginFailed, fault.Error(), now)
	}

	s.Warnings = warningsOf(p.next.job, p.wired.all)
	if problem := p.firstProblem(); problem != nil {
		return s.Enter(status.Stalled, problem.Reason, problem.Message, now)
	}
	// A refusal that an earlier plan met stays for as long as there is something to try again.
	if hasWrites && reportsRefusal(s) {
		return s
	}
	if wait := p.wait(s); wait != nil {
		return s.Enter(status.Reconciling, wait.Reason, wait.Message, now)
	}
	return s.Proceed()
}

// doubt says what keeps the spec from being followed at all, or is nil.
func (p planner) doubt() *Problem {
	seen := p.seen
	switch {
	case p.next.damage != nil:
		return &Problem{Reason: status.ReasonDamagedStatus, Message: p.next.damage.Error()}
	case seen.blind():
		return &Problem{Reason: status.ReasonUnreadable, Message: unreadableMessage(seen)}
	case seen.job.Unresolved != nil:
		return &Problem{Reason: status.ReasonUnresolved, Message: seen.job.Unresolved.Error()}
	case len(seen.mistakes) > 0:
		return &Problem{Reason: status.ReasonInvalidSpec, Message: seen.mistakes[:min(len(seen.mistakes), maxMistakes)].ToAggregate().Error()}
	}
	return nil
}

// reportsRefusal reports whether a status tells of something that went wrong as a plan was carried out.
func reportsRefusal(s status.Job) bool {
	reason := cmp.Or(s.Condition(status.Stalled).Reason, s.Condition(status.Reconciling).Reason)
	return slices.Contains([]string{status.ReasonRefused, status.ReasonNameTaken, status.ReasonTerminating, status.ReasonGenerateFailed}, reason)
}

// firstProblem is the most pressing of the things that need a person's attention, or nil.
func (p planner) firstProblem() *Problem {
	if len(p.seen.snapshot.Unreadable) > 0 {
		return &Problem{Reason: status.ReasonUnreadable, Message: unreadableMessage(p.seen)}
	}
	if p.work.resources.loss != "" {
		return &Problem{Reason: status.ReasonResourceLost, Message: p.work.resources.loss}
	}
	if err := p.seen.monitored.err; err != nil {
		return &Problem{Reason: status.ReasonPluginFailed, Message: err.Error()}
	}
	for _, wiring := range p.wired.all {
		if wiring.Problem != nil {
			return wiring.Problem
		}
	}
	if child := firstDamagedChild(p.next); child != nil {
		damage := cmp.Or(child.Damage, "it is of no role of this job")
		return &Problem{Reason: status.ReasonDamagedChild, Message: fmt.Sprintf("%s is left out because %s: repair or delete it", child.name(), damage)}
	}
	return nil
}

// unreadableMessage names each kind that cannot be read, with the API server's words.
func unreadableMessage(seen *reading) string {
	var causes []string
	for kind, err := range seen.snapshot.Unreadable {
		causes = append(causes, fmt.Sprintf("the controller cannot read %s: %v", apiobject.FormatKind(kind), err))
	}
	slices.Sort(causes)
	return strings.Join(causes, "; ")
}

// firstDamagedChild returns the damaged or stray child with the lowest name, or nil.
func firstDamagedChild(next *stepped) *Child {
	var first *Child
	consider := func(child *Child) {
		if !child.Deleting && (first == nil || child.name() < first.name()) {
			first = child
		}
	}
	for _, stray := range next.out.Strays {
		consider(&next.children[stray.Position])
	}
	for _, m := range next.unsettled {
		if m.child.Damage != "" {
			consider(m.child)
		}
	}
	return first
}

func warningsOf(job Job, wirings []Wiring) []string {
	warnings := slices.Concat(job.restartPolicyWarnings(), job.roleKeyWarnings(), job.blindRuleWarnings())
	for _, wiring := range wirings {
		for _, warning := range wiring.Warnings {
			if warning != "" && !slices.Contains(warnings, warning) {
				warnings = append(warnings, warning)
			}
		}
	}
	warnings = warnings[:min(len(warnings), maxWarnings)]
	for i := range warnings {
		warnings[i] = text.Clip(warnings[i], maxEventMessage)
	}
	return warnings
}

// resumed is not a state, but is named like one in reasons.
const resumed status.State = "Resumed"

// reason is Kubeflow's reason for a state, such as PyTorchJobRunning.
func (j Job) reason(state status.State) string { return j.Owner.Kind.Kind + string(state) }

// sentence says something of the job, such as "PyTorchJob mnist is running".
func (j Job) sentence(predicate string) string {
	return j.Owner.Kind.Kind + " " + j.Owner.Name + " " + predicate
}

// enter returns the status in a state, with Kubeflow's reason for that state.
func (j Job) enter(s status.Job, state status.State, predicate string, now time.Time) status.Job {
	return s.Enter(state, j.reason(state), j.sentence(predicate), now)
}

// backToCreated returns the status in the state Created. The state that it leaves gets the given reason.
func (j Job) backToCreated(s status.Job, reason string, now time.Time) status.Job {
	s = s.Enter(status.Created, reason, "", now)
	return j.enter(s, status.Created, "is created", now)
}
