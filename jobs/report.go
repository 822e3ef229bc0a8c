package jobs

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/jobkit/jobkit/internal/text"
	"github.com/jobkit/jobkit/status"
)

const (
	maxEventMessage = 1024
	maxWarnings     = 8
)

func (p *pass) enter(state status.State, reason, message string) {
	p.job.Status = p.job.Status.Enter(state, reason, message, p.now)
}

// reason is Kubeflow's reason for a state, such as PyTorchJobRunning.
func (p *pass) reason(state status.State) string { return p.job.Owner.Kind.Kind + string(state) }

func (p *pass) subject() string { return p.job.Owner.Kind.Kind + " " + p.job.Owner.Name }

// begin makes the job Created, leaving any other state for the given reason.
func (p *pass) begin(leaving string) {
	p.enter(status.Created, leaving, "")
	p.enter(status.Created, p.reason(status.Created), p.subject()+" is created")
}

// stall notes something that needs attention. The first of a pass is reported.
func (p *pass) stall(reason, message string) {
	if p.problem == nil {
		p.problem = &Problem{Reason: reason, Message: message}
	}
}

// reportState moves a job that goes on into or out of Running.
func (p *pass) reportState() {
	switch {
	case p.restarted:
		p.wakeIn(time.Millisecond) // what is left may be enough to be Running
	case p.running():
		p.enter(status.Running, p.reason(status.Running), p.subject()+" is running")
	case p.job.Status.Is(status.Running):
		p.begin("ReplicasNotReady")
	}
}

// reportWait says why the job waits, by the most pressing cause.
func (p *pass) reportWait() {
	for _, wiring := range p.wirings {
		if wiring.Problem != nil {
			p.stall(wiring.Problem.Reason, wiring.Problem.Message)
		}
	}
	if damage := p.damage(); damage != "" {
		p.stall(status.ReasonDamagedChild, damage)
	}
	s := p.job.Status
	switch {
	case p.stillRefused():
	case p.problem != nil:
		p.enter(status.Stalled, p.problem.Reason, p.problem.Message)
	case s.Is(status.Running) || s.Is(status.Suspended):
		p.job.Status = s.Proceed()
	default:
		reason, message := p.wait()
		p.enter(status.Reconciling, reason, message)
	}
}

// stillRefused keeps a refusal that carrying out an earlier plan met, for as long
// as there is something to try again.
func (p *pass) stillRefused() bool {
	s := p.job.Status
	reason := cmp.Or(s.Condition(status.Stalled).Reason, s.Condition(status.Reconciling).Reason)
	return (reason == status.ReasonRefused || reason == status.ReasonNameTaken) &&
		len(p.plan.Delete)+len(p.plan.Ensure)+len(p.plan.Update)+len(p.plan.Create) > 0
}

func (p *pass) wait() (reason, message string) {
	for i := range p.ledger.books {
		if b := &p.ledger.books[i]; b.started && b.role.Replicas > 0 {
			if wait := p.held(b.role.Name); wait != nil {
				return wait.Reason, wait.Message
			}
		}
	}
	if why := p.childWaiting(); why != "" {
		return status.ReasonChildWaiting, why
	}
	for b, index := range p.ledger.members() {
		if b.draining {
			return status.ReasonDraining, "waiting for the old attempt to go"
		}
		if at := b.slots[index].notBefore; at != 0 {
			return status.ReasonBackingOff, fmt.Sprintf("%s is replaced at %s",
				p.job.ChildName(b.role.Name, index), time.Unix(at, 0).UTC().Format(time.RFC3339))
		}
	}
	for i := range p.ledger.books {
		if b := &p.ledger.books[i]; !b.started && b.role.Replicas > 0 {
			if d := p.ledger.awaited(p.job.Policy, b); d != nil {
				return status.ReasonStartOrder, fmt.Sprintf("%s waits until %s is %s", b.role.Name, d.After, cmp.Or(d.Until, Ready))
			}
		}
	}
	return status.ReasonStarting, "waiting for the replicas to be ready"
}

func (p *pass) childWaiting() string {
	for b, index := range p.ledger.members() {
		if child := p.ledger.sound(&b.slots[index]); child != nil && child.Waiting != "" {
			return child.Object.GetName() + ": " + child.Waiting
		}
	}
	return ""
}

// damage describes the damaged child with the lowest name, if there is one.
func (p *pass) damage() string {
	var first *Child
	consider := func(child *Child) {
		if !child.Deleting && (first == nil || child.Object.GetName() < first.Object.GetName()) {
			first = child
		}
	}
	for _, child := range p.ledger.strays {
		consider(child)
	}
	for b, index := range p.ledger.all() {
		if s := &b.slots[index]; s.seen.damaged {
			consider(s.child)
		}
	}
	if first == nil {
		return ""
	}
	return fmt.Sprintf("%s is left out because %s: repair or delete it", first.Object.GetName(), cmp.Or(first.Damage, "it is of no role of this job"))
}

func (p *pass) reportWarnings() {
	warnings := p.job.restartPolicyWarnings()
	for _, wiring := range p.wirings {
		warnings = append(warnings, wiring.Warnings...)
	}
	warnings = warnings[:min(len(warnings), maxWarnings)]
	for i := range warnings {
		warnings[i] = text.Clip(warnings[i], maxEventMessage)
	}
	p.job.Status.Warnings = warnings
}

// events has one event for each transition between the stored status and the new one.
func (p *pass) events() []Event {
	before, after := p.stored, p.job.Status
	var events []Event
	add := func(state status.State, warning bool, reason, message string) {
		events = append(events, Event{state, warning, cmp.Or(p.job.EventReasons[reason], reason), text.Clip(message, maxEventMessage)})
	}
	entered := func(state status.State, warning bool) {
		add(state, warning, after.Condition(state).Reason, after.Condition(state).Message)
	}
	if after.Is(status.Created) && !before.Is(status.Created) {
		entered(status.Created, false)
	}
	if before.Is(status.Suspended) && !after.Is(status.Suspended) && !after.Finished() {
		add("", false, p.reason(resumed), p.subject()+" is resumed")
	}
	state := after.State()
	if again := state == status.Restarting && after.Restarts > before.Restarts; again || (state != before.State() && state != status.Created) {
		entered(state, state == status.Failed || state == status.Restarting)
	}
	if stalled := after.Condition(status.Stalled); stalled.Reason != "" && stalled.Reason != before.Condition(status.Stalled).Reason {
		add("", true, stalled.Reason, stalled.Message)
	}
	for _, warning := range after.Warnings {
		if !slices.Contains(before.Warnings, warning) {
			add("", true, "SpecWarning", warning)
		}
	}
	return events
}

// resumed is not a state, but is named like one in reasons.
const resumed status.State = "Resumed"
