package policy

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/jobkit/jobkit/internal/check"
	"github.com/jobkit/jobkit/internal/protocol"
	"github.com/jobkit/jobkit/jobs/pods"
)

// FailureRule picks an action for the incidents that match all of its fields.
// A field that is unset matches anything, except Disruption.
// +kubebuilder:object:generate=true
type FailureRule struct {
	// Name shows in the job's status when the rule matches.
	Name string `json:"name,omitempty"`
	// Action is what to do.
	Action Action `json:"action"`
	// Counted says whether a restart is charged to the backoff limit. If unset, a
	// failure is and a disruption is not.
	Counted *bool `json:"counted,omitempty"`

	// BlamesNode takes a match for evidence against the replica's node.
	BlamesNode bool `json:"blamesNode,omitempty"`

	// Disruption makes the rule match only disruptions. Without it, it matches only failures.
	Disruption bool `json:"disruption,omitempty"`
	// Roles matches a replica of any of these roles.
	// +listType=atomic
	Roles []string `json:"roles,omitempty"`
	// Container matches a failed replica in which this container has exited with an
	// error, and points ExitCodes and OutOfMemory at it. Otherwise they look at the
	// container that decided the replica.
	Container string `json:"container,omitempty"`
	// ExitCodes matches any of these codes.
	// +listType=atomic
	ExitCodes []int32 `json:"exitCodes,omitempty"`
	// OutOfMemory matches a container that was killed for its memory use.
	OutOfMemory bool `json:"outOfMemory,omitempty"`
	// Reasons matches a child that gives any of these reasons.
	// +listType=atomic
	Reasons []string `json:"reasons,omitempty"`
	// MessagePatterns matches a child whose message any of these RE2 expressions finds. A
	// container's message is its termination message. If that is empty, the end of the main
	// container's log stands in, under the supervisor or with FallbackToLogsOnError.
	// The supervisor also matches them against the failed rank's exception.
	// +listType=atomic
	MessagePatterns []string `json:"messagePatterns,omitempty"`
}

// Rules are failure rules that are ready for [Judge]. The zero value has none.
type Rules struct {
	rules     []compiledRule
	otherwise Action
}

type compiledRule struct {
	FailureRule
	patterns []*regexp.Regexp
}

// Compile prepares failure rules for any number of calls of [Judge]. Otherwise, unless it
// is empty, is the action for an incident that no rule matches, in place of the restart policy.
//
// The error names each unknown action, exit code of 0 and pattern that does not compile or is too large. The
// result has the rules even then, and such a pattern matches nothing.
func Compile(rules []FailureRule, otherwise Action) (Rules, error) {
	compiled := Rules{otherwise: otherwise}
	var errs []error
	var budget check.PatternBudget
	if otherwise != "" && !otherwise.known() {
		errs = append(errs, fmt.Errorf("the action %q must be %s", otherwise, actionNames))
	}
	for i, rule := range rules {
		if !rule.Action.known() {
			errs = append(errs, fmt.Errorf("failure rule %d: the action %q must be %s", i, rule.Action, actionNames))
		}
		if slices.Contains(rule.ExitCodes, 0) {
			errs = append(errs, fmt.Errorf("failure rule %d: exitCodes: 0 is not a failure", i))
		}
		var expressions []*regexp.Regexp
		for _, text := range rule.MessagePatterns {
			pattern, err := budget.Compile(text)
			if err != nil {
				errs = append(errs, fmt.Errorf("failure rule %d: messagePatterns: %w", i, err))
				continue
			}
			expressions = append(expressions, pattern)
		}
		compiled.rules = append(compiled.rules, compiledRule{FailureRule: rule, patterns: expressions})
	}
	return compiled, errors.Join(errs...)
}

// Names reports whether the rule that decides a failure names its very exit code or message, which is
// the user's word that the program is at fault. The codes 1 and 134 are no such word, since the loss of a
// peer gives them too. Nor is any rule for a crash that is known to have lost a peer.
func (r Rules) Names(role string, result pods.Result) bool {
	if !IsCrash(result) || result.Symptom == pods.LostPeer {
		return false
	}
	for i := range r.rules {
		if rule := &r.rules[i]; rule.matches(role, &result) {
			return len(rule.MessagePatterns) > 0 || (len(rule.ExitCodes) > 0 && !protocol.IsCommonCode(result.Exits[0].Code))
		}
	}
	return false
}

func (r *compiledRule) matches(role string, result *pods.Result) bool {
	return r.Disruption == (result.Outcome == pods.Disruption) &&
		check.SelectsRole(r.Roles, role) &&
		(!result.CannotStart || len(r.ExitCodes) == 0) && // that code is the runtime's, and not the program's
		r.matchesExit(result.Exits) &&
		(len(r.Reasons) == 0 || slices.Contains(r.Reasons, result.Reason)) &&
		r.matchesMessage(result)
}

func (r *compiledRule) matchesMessage(result *pods.Result) bool {
	finds := func(pattern *regexp.Regexp) bool {
		if len(result.Matched) > 0 && slices.Contains(result.Matched, protocol.Digest(pattern.String())) {
			return true
		}
		return pattern.MatchString(result.Message)
	}
	return len(r.MessagePatterns) == 0 || slices.ContainsFunc(r.patterns, finds)
}

func (r *compiledRule) matchesExit(exits []pods.Exit) bool {
	if r.Container == "" && len(r.ExitCodes) == 0 && !r.OutOfMemory {
		return true
	}
	for _, exit := range exits {
		if r.Container == "" || (exit.Container == r.Container && exit.Code != 0) {
			codeMatches := len(r.ExitCodes) == 0 || slices.Contains(r.ExitCodes, exit.Code)
			return codeMatches && (exit.OutOfMemory || !r.OutOfMemory)
		}
	}
	return false
}

// Reason names a restart in a condition: the action, followed by "Uncounted" if it is free.
func (v Verdict) Reason() string {
	if !v.Counted {
		return string(v.Action) + "Uncounted"
	}
	return string(v.Action)
}
