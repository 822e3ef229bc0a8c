package jobs

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/internal/kinds"
	"github.com/jobkit/jobkit/status"
)

// Decide says what to do next about a job. It is a pure function, and its result
// does not depend on the order of the snapshot.
//
// An invalid spec is no error: it shows in the plan's status. An error is the
// caller's, a plugin's or a child kind's, and means that nothing should be done in this pass.
func Decide(job Job, snapshot Snapshot) (Plan, error) {
	if !job.Managed() {
		return Plan{Status: job.Status}, nil
	}
	if i := slices.IndexFunc(snapshot.Objects, anonymous); i >= 0 {
		return Plan{}, fmt.Errorf("the snapshot's object %d, a %T, needs its kind and name set", i, snapshot.Objects[i])
	}
	snapshot.Objects = slices.SortedFunc(slices.Values(snapshot.Objects), func(a, b Object) int {
		return cmp.Or(cmp.Compare(a.GetName(), b.GetName()), cmp.Compare(kindOf(a).Kind, kindOf(b).Kind), cmp.Compare(a.GetUID(), b.GetUID()))
	})
	p := newPass(job, snapshot)
	switch {
	case job.Status.Finished():
		p.finishReadable()
	case p.unreadable != nil:
		p.enter(status.Stalled, status.ReasonDamagedStatus, p.unreadable.Error())
	default:
		errs := validateJob(job)
		if len(errs) == 0 {
			errs = p.advance()
		}
		if len(errs) > 0 {
			p = newPass(job, snapshot)
			p.hold(errs)
		}
	}
	return p.result()
}

// A pass is one call of Decide at work.
type pass struct {
	// job has the status that the pass has reached, and stored the one it began with.
	job      Job
	stored   status.Job
	snapshot Snapshot
	now      time.Time
	kind     ChildKind
	ledger   *ledger
	// unreadable is why the ledger cannot be trusted, if it cannot.
	unreadable error
	owned      map[Ref]Object
	wirings    []Wiring

	plan    Plan
	writes  int
	problem *Problem
	err     error
	// needLive is set if the plan rests on something's absence from the snapshot.
	needLive bool
	// restarted is set if the pass has dealt with an incident.
	restarted bool
	// unsupported is set if an object that children need cannot be made now.
	unsupported bool
}

func newPass(job Job, snapshot Snapshot) *pass {
	p := &pass{job: job, stored: job.Status, snapshot: snapshot, now: snapshot.Now, kind: job.ChildKind()}
	p.job.Status.ObservedGeneration = job.Owner.Generation
	p.ledger, p.unreadable = unpack(job, snapshot.Children)
	if was, is := job.Status.ChildKind, kinds.Format(p.kind.Kind); was != "" && was != is && (job.Status.StartTime != nil || job.Status.Total().Active > 0) {
		p.unreadable = fmt.Errorf("the job's children are of kind %s and cannot become %s: undo that change", was, is)
	}
	p.owned = make(map[Ref]Object, len(snapshot.Objects))
	for _, object := range snapshot.Objects {
		if job.Owner.Controls(object) {
			p.owned[refOf(object)] = object
		}
	}
	return p
}

// advance is the pass of a job that is valid, unless its plugins say otherwise.
func (p *pass) advance() field.ErrorList {
	if !p.job.Status.Is(status.Created) {
		p.begin(p.reason(status.Created))
	}
	p.ledger.enrol(p.job)
	p.needLive = p.job.Overrides.ScaleDown != nil && p.ledger.doubtsVictims()
	p.pinAddressing()
	p.job.Status.ChildKind = kinds.Format(p.kind.Kind)
	p.ledger.scaleDown()
	p.ledger.note()
	if p.judge(); p.job.Status.Finished() {
		p.finish()
		return nil
	}

	suspended := p.job.Policy.Suspend
	if suspended {
		p.suspend()
	} else {
		if p.job.Status.Is(status.Suspended) {
			p.begin(p.reason(resumed))
		}
		p.openGates()
	}
	p.drain()
	p.expireDelays()

	p.job.Status.ReplicaStatuses = p.ledger.pack(p.job)
	var errs field.ErrorList
	if p.wirings, errs, p.err = wire(p.topology()); len(errs) > 0 || p.err != nil {
		return errs
	}
	p.replaceOutdated()
	p.deleteRetired()
	p.forceDelete()
	if !suspended {
		p.planServices()
	}
	p.planResources()
	p.launch()

	if !suspended {
		p.reportState()
		p.deadline() // the start time may be new
		p.startupDeadline()
	}
	p.reportWait()
	p.reportWarnings()
	for _, wiring := range p.wirings {
		p.wakeIn(wiring.RequeueAfter)
	}
	return nil
}

// hold is the pass of a job whose spec is invalid. It makes no child and judges no
// failure until the spec is mended. The job can still succeed, be suspended, or
// run into its deadline.
func (p *pass) hold(errs field.ErrorList) {
	if len(validateSizes(p.job)) == 0 && p.job.Overrides.ScaleDown == nil {
		for i := range p.ledger.books {
			b := &p.ledger.books[i]
			for index := range b.role.Members() {
				b.at(index).member = b.listed
			}
		}
	}
	p.ledger.enrolKnown()
	p.ledger.note()

	deadline := p.deadline()
	at, succeeded := p.ledger.succeeded(p.job.Policy, p.now)
	troubled := slices.ContainsFunc(p.snapshot.Children, func(c Child) bool { return c.Result != nil && c.Result.Outcome != Success })
	switch {
	case succeeded && !troubled && (deadline == nil || at.Before(deadline.time)):
		p.succeed()
	case deadline != nil:
		p.enter(status.Failed, deadline.reason, deadline.message)
	case p.job.Policy.Suspend && p.job.Status.Is(status.Created):
		p.suspend()
		p.deleteTransient(nil)
	}
	if p.job.Status.Finished() {
		p.finish()
		return
	}
	p.deleteRetired()
	p.enter(status.Stalled, status.ReasonInvalidSpec, errs[:min(len(errs), 20)].ToAggregate().Error())
}

// finishReadable cleans up after a finished job, leaving a damaged status as it is.
func (p *pass) finishReadable() {
	if p.unreadable != nil {
		p.ledger = &ledger{}
		for i := range p.snapshot.Children {
			p.ledger.strays = append(p.ledger.strays, &p.snapshot.Children[i])
		}
	}
	p.finish()
}

func (p *pass) result() (Plan, error) {
	switch {
	case p.err != nil:
		return Plan{}, p.err
	case p.needLive && !p.snapshot.Live:
		return Plan{NeedLive: true, Status: p.stored}, nil
	}
	if p.unreadable == nil {
		p.job.Status.ReplicaStatuses = p.ledger.pack(p.job)
	}
	p.plan.Status = p.job.Status
	p.plan.Events = p.events()
	return p.plan, nil
}
