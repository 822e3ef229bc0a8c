package jobs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobkit/jobkit/internal/kinds"
	"github.com/jobkit/jobkit/internal/ledger"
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
func withConditions(work *workList, s status.Job, hasWrites bool, fault error) status.Job {
	seen := work.seen
	if s.StartTime == nil && s.Is(status.Stalled) && s.ObservedGeneration != seen.job.Status.ObservedGeneration {
		s = s.Proceed() // so that deadlines run from this edit, which may be the one that resumes the job
	}
	switch work.mode {
	case modeFinished:
		return s
	case modeUnreadable:
		return s.Enter(status.Stalled, status.ReasonDamagedStatus, seen.damage.Error(), seen.now)
	case modeBlind:
		return s.Enter(status.Stalled, status.ReasonUnreadable, unreadableMessage(seen), seen.now)
	case modeFaulty:
		if err := seen.job.Unresolved; err != nil {
			return s.Enter(status.Stalled, status.ReasonUnresolved, err.Error(), seen.now)
		}
	case modeInvalid:
		mistakes := seen.mistakes[:min(len(seen.mistakes), maxMistakes)]
		return s.Enter(status.Stalled, status.ReasonInvalidSpec, mistakes.ToAggregate().Error(), seen.now)
	}

	// A restart shows as Restarting for at least one pass.
	if work.mode.may().start && !work.restarted {
		if work.running() {
			s = work.job.enter(s, status.Running, "is running", seen.now)
		} else if s.Is(status.Running) {
			s = work.job.backToCreated(s, "ReplicasNotReady", seen.now)
		}
	}
	if fault != nil {
		return s.Enter(status.Stalled, status.ReasonPluginFailed, fault.Error(), seen.now)
	}
	s.Warnings = warningsOf(&work.wiredState)

	if problem := firstProblem(work); problem != nil {
		return s.Enter(status.Stalled, problem.Reason, problem.Message, seen.now)
	}
	// A refusal that an earlier plan met stays for as long as there is something to try again.
	if hasWrites && reportsRefusal(s) {
		return s
	}
	wait := waitOf(work, s)
	if wait == nil {
		return s.Proceed()
	}
	return s.Enter(status.Reconciling, wait.Reason, wait.Message, seen.now)
}

// withGenerations returns the next status with its generation in each of our conditions, so
// that kubectl wait takes them as current. Conditions that an earlier release stored have
// none, and keep that until something else in them changes: an upgrade writes nothing.
func withGenerations(stored, next status.Job) status.Job {
	same := func(a, b metav1.Condition) bool {
		a.ObservedGeneration = b.ObservedGeneration
		return a == b
	}
	if stored.ObservedGeneration == next.ObservedGeneration && slices.EqualFunc(stored.Conditions, next.Conditions, same) {
		next.Conditions = stored.Conditions
		return next
	}
	next.Conditions = slices.Clone(next.Conditions)
	for i, condition := range next.Conditions {
		if slices.Contains(ownStates, status.State(condition.Type)) {
			next.Conditions[i].ObservedGeneration = next.ObservedGeneration
		}
	}
	return next
}

func reportsRefusal(s status.Job) bool {
	reason := cmp.Or(s.Condition(status.Stalled).Reason, s.Condition(status.Reconciling).Reason)
	// Generate runs when the plan is carried out, so its error is met there too.
	generating := reason == status.ReasonPluginFailed && strings.HasPrefix(s.Condition(status.Stalled).Message, "generating ")
	return reason == status.ReasonRefused || reason == status.ReasonNameTaken || reason == status.ReasonTerminating || generating
}

// firstProblem is the most pressing of the things that need a person's attention, or nil.
func firstProblem(work *workList) *Problem {
	if len(work.seen.snapshot.Unreadable) > 0 {
		return &Problem{Reason: status.ReasonUnreadable, Message: unreadableMessage(work.seen)}
	}
	if work.resources.loss != "" {
		return &Problem{Reason: status.ReasonResourceLost, Message: work.resources.loss}
	}
	if err := work.seen.monitored.err; err != nil {
		return &Problem{Reason: status.ReasonPluginFailed, Message: err.Error()}
	}
	for _, wiring := range work.wirings {
		if wiring.Problem != nil {
			return wiring.Problem
		}
	}
	if child := firstDamagedChild(&work.jobState, work.seen.strays); child != nil {
		damage := cmp.Or(child.Damage, "it is of no role of this job")
		return &Problem{Reason: status.ReasonDamagedChild, Message: fmt.Sprintf("%s is left out because %s: repair or delete it", child.name(), damage)}
	}
	return nil
}

// unreadableMessage names each kind that cannot be read, with the API server's words.
func unreadableMessage(seen *observation) string {
	var causes []string
	for kind, err := range seen.snapshot.Unreadable {
		causes = append(causes, fmt.Sprintf("the controller cannot read %s: %v", kinds.Format(kind), err))
	}
	slices.Sort(causes)
	return strings.Join(causes, "; ")
}

// firstDamagedChild returns the damaged or stray child with the lowest name, or nil.
func firstDamagedChild(state *jobState, strays []*Child) *Child {
	var first *Child
	consider := func(child *Child) {
		if !child.Deleting && (first == nil || child.name() < first.name()) {
			first = child
		}
	}
	for _, child := range strays {
		consider(child)
	}
	for _, slot := range state.slotsWhere(func(slot *ledger.Slot) bool { return slot.Child().Damaged }) {
		consider(state.child(slot))
	}
	return first
}

func warningsOf(wired *wiredState) []string {
	warnings := slices.Concat(wired.job.restartPolicyWarnings(), wired.job.roleKeyWarnings(), wired.job.addressWarnings(), wired.job.messagePatternWarnings())
	for _, wiring := range wired.wirings {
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
