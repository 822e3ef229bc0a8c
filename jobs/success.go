package jobs

import (
	"slices"
	"time"
)

// SuccessRule holds when enough of some replicas have succeeded.
// +kubebuilder:object:generate=true
type SuccessRule struct {
	// Roles are the roles whose replicas count. None means all.
	// +listType=atomic
	Roles []string `json:"roles,omitempty"`
	// Index, if set, counts only the replica with this index in each role.
	Index *int32 `json:"index,omitempty"`
	// AtLeast is how many must succeed, so 1 means any. If unset, all must.
	AtLeast *int32 `json:"atLeast,omitempty"`
}

// Counts reports whether a replica's success counts toward the rule.
func (r SuccessRule) Counts(role string, index int32) bool {
	return selects(r.Roles, role) && (r.Index == nil || *r.Index == index)
}

// Succeeded reports whether the job's success rules hold, by its children and the
// finished indexes in its status.
func Succeeded(job Job, children []Child) bool {
	_, holds := survey(job, children).succeeded(job.Policy, time.Time{})
	return holds
}

// succeeded also says when the last rule came to hold. A child that gives no time
// finished now, and one that has been collected long ago.
func (l *ledger) succeeded(policy RunPolicy, now time.Time) (at time.Time, holds bool) {
	rules := policy.SuccessRules
	if len(rules) == 0 {
		rules = []SuccessRule{{}}
	}
	for _, rule := range rules {
		met, holds := l.meets(rule, now)
		if !holds {
			return time.Time{}, false
		}
		if met.After(at) {
			at = met
		}
	}
	return at, true
}

func (l *ledger) meets(rule SuccessRule, now time.Time) (at time.Time, holds bool) {
	var times []time.Time
	var need int32
	for i := range l.books {
		b := &l.books[i]
		if !selects(rule.Roles, b.role.Name) {
			continue
		}
		var members int32
		for index := range b.slots {
			s := &b.slots[index]
			if !s.member || (rule.Index != nil && int(*rule.Index) != index) {
				continue
			}
			if members++; s.succeeded {
				times = append(times, l.finishTime(s, now))
			}
		}
		if rule.Index == nil {
			members = max(members, b.role.Required()) // a queue may have granted none yet
		}
		need += members
	}
	if rule.AtLeast != nil {
		need = *rule.AtLeast
	}
	if need <= 0 || int32(len(times)) < need {
		return time.Time{}, false
	}
	slices.SortFunc(times, time.Time.Compare)
	return times[need-1], true
}

func (l *ledger) finishTime(s *slot, now time.Time) time.Time {
	child := l.sound(s)
	switch {
	case child == nil || child.Result == nil || child.Result.Outcome != Success:
		return time.Time{}
	case child.Result.Time.IsZero():
		return now
	}
	return child.Result.Time
}
