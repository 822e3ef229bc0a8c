package policy

import (
	"slices"
	"strings"
	"time"

	"github.com/jobkit/jobkit/internal/check"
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
	return check.SelectsRole(r.Roles, role) && (r.Index == nil || *r.Index == index)
}

// Succeeded reports whether all of the rules hold, and the time at which the last of them
// came to hold. With no rules, every replica must succeed. A rule that counts no replica,
// or names a role that is not given, does not hold.
//
// It looks at no failure. If you have a [Fatal] too, the one with the earlier time stands.
func Succeeded(rules []SuccessRule, roles ...Progress) (at time.Time, succeeded bool) {
	if len(rules) == 0 {
		rules = []SuccessRule{{}}
	}
	for _, rule := range rules {
		since, holds := rule.holdsSince(roles)
		if !holds {
			return time.Time{}, false
		}
		if since.After(at) {
			at = since
		}
	}
	return at, true
}

func (r SuccessRule) holdsSince(roles []Progress) (since time.Time, holds bool) {
	for _, name := range r.Roles {
		if !slices.ContainsFunc(roles, func(role Progress) bool { return strings.EqualFold(role.Role, name) }) {
			return time.Time{}, false
		}
	}
	var finishes []time.Time
	var needed int
	for _, role := range roles {
		if !check.SelectsRole(r.Roles, role.Role) {
			continue
		}
		if r.Index == nil {
			needed += role.toComplete()
		} else if role.has(*r.Index) {
			needed++
		}
		for finish := range role.finishes() {
			if r.Index == nil || *r.Index == finish.Index {
				finishes = append(finishes, finish.Time)
			}
		}
	}
	if r.AtLeast != nil {
		needed = int(*r.AtLeast)
	}
	if needed <= 0 || len(finishes) < needed {
		return time.Time{}, false
	}
	slices.SortFunc(finishes, time.Time.Compare)
	return finishes[needed-1], true
}
