package jobs

import (
	"fmt"
	"slices"
	"time"

	"github.com/jobkit/jobkit/status"
)

// An ending is a reason for the job to fail, and when it arose.
type ending struct {
	time            time.Time
	reason, message string
}

// earlier prefers a on a tie. Either may be nil.
func earlier(a, b *ending) *ending {
	if a == nil || (b != nil && b.time.Before(a.time)) {
		return b
	}
	return a
}

// judge ends the job, or restarts what has gone wrong. When success and failure
// are seen together, the earlier wins. On a tie, success beats a replica's failure
// and a deadline beats success.
func (p *pass) judge() {
	all := p.incidents()
	charged := causes(all)
	failure := earlier(p.failure(charged), p.restartLimit())
	deadline := earlier(p.deadline(), p.startupDeadline())

	at, succeeded := p.ledger.succeeded(p.job.Policy, p.now)
	undone := slices.ContainsFunc(charged, func(i incident) bool { return i.wide() && i.time.Before(at) })
	inTime := (failure == nil || !failure.time.Before(at)) && (deadline == nil || at.Before(deadline.time))
	switch end := earlier(failure, deadline); {
	case succeeded && inTime && !undone:
		p.charge(charged, at.Add(-time.Nanosecond))
		p.succeed()
	case end != nil:
		p.charge(charged, end.time)
		p.enter(status.Failed, end.reason, end.message)
	default:
		p.restart(all, charged)
		if _, succeeded := p.ledger.succeeded(p.job.Policy, p.now); succeeded {
			p.succeed() // the restart left the deciding replicas alone
		}
	}
}

func (p *pass) succeed() {
	p.enter(status.Succeeded, p.reason(status.Succeeded), p.subject()+" has succeeded")
}

// failure is the first incident that is fatal or passes a limit, if any is.
func (p *pass) failure(causes []incident) *ending {
	failures, disruptions := p.job.Status.Failures, p.job.Status.Disruptions
	policy := p.job.Policy
	for _, cause := range causes {
		if cause.verdict.Counted {
			failures++
		}
		if cause.disruption() {
			disruptions++
		}
		switch {
		case cause.verdict.Action == FailJob && cause.verdict.Rule != "":
			return &ending{cause.time, status.ReasonFailureRuleMatched, p.describe(cause)}
		case cause.verdict.Action == FailJob:
			return &ending{cause.time, status.ReasonReplicaFailed, p.describe(cause)}
		case cause.verdict.Counted && pastLimit(policy.BackoffLimit, failures):
			return &ending{cause.time, status.ReasonBackoffLimitExceeded,
				fmt.Sprintf("%s; that is failure %d, and the limit is %d", p.describe(cause), failures, *policy.BackoffLimit)}
		case cause.disruption() && pastLimit(policy.DisruptionLimit, disruptions):
			return &ending{cause.time, status.ReasonDisruptionLimitExceeded,
				fmt.Sprintf("%s; that is disruption %d, and the limit is %d", p.describe(cause), disruptions, *policy.DisruptionLimit)}
		}
	}
	return nil
}

// running reports whether every required replica is ready or done.
func (p *pass) running() bool {
	for i := range p.ledger.books {
		b := &p.ledger.books[i]
		if _, _, up := p.ledger.progress(b); up < b.role.Required() {
			return false
		}
	}
	return true
}
