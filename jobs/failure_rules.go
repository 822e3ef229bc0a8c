package jobs

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"k8s.io/utils/ptr"
)

// Action is what a job does about a failed or disrupted replica.
type Action string

const (
	// FailJob ends the job.
	FailJob Action = "FailJob"
	// RestartReplica replaces that replica alone.
	RestartReplica Action = "RestartReplica"
	// RestartRole replaces every replica of its role, finished ones included.
	RestartRole Action = "RestartRole"
	// RestartJob starts the whole job again, in its start order.
	RestartJob Action = "RestartJob"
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
	// MessagePatterns matches a child whose message any of these RE2 expressions finds.
	// +listType=atomic
	MessagePatterns []string `json:"messagePatterns,omitempty"`
}

// Verdict is what to do about one child.
type Verdict struct {
	// Action is empty if the child has neither failed nor been disrupted.
	Action Action
	// Counted charges it to the backoff limit.
	Counted bool
	// Rule is the name, or else the position, of the failure rule that matched.
	Rule string
}

// Judge says what to do about a child. The first failure rule that matches decides,
// then the policy's OnFailure, and then the role's restart policy.
func Judge(job Job, child Child) Verdict {
	result := child.Result
	if result == nil || result.Outcome == Success {
		return Verdict{}
	}
	atFault := result.Outcome == Failure
	for i, rule := range job.Policy.FailureRules {
		if rule.matches(child.Role, result) {
			return Verdict{Action: rule.Action, Counted: ptr.Deref(rule.Counted, atFault), Rule: cmp.Or(rule.Name, strconv.Itoa(i))}
		}
	}

	action := job.Policy.OnFailure
	switch policy := job.Role(child.Role).restartPolicy(); {
	case !atFault && action == FailJob:
		action = RestartReplica
	case action != "":
	case atFault && policy == RestartNever,
		atFault && policy == RestartExitCode && len(result.Exits) > 0 && result.Exits[0].Code < 128:
		action = FailJob
	default:
		action = RestartReplica
	}
	return Verdict{Action: action, Counted: atFault}
}

func (r FailureRule) matches(role string, result *Result) bool {
	found := func(pattern string) bool {
		matched, err := regexp.MatchString(pattern, result.Message)
		return err == nil && matched
	}
	return r.Disruption == (result.Outcome == Disruption) && selects(r.Roles, role) && r.matchesExit(result.Exits) &&
		(len(r.Reasons) == 0 || slices.Contains(r.Reasons, result.Reason)) &&
		(len(r.MessagePatterns) == 0 || slices.ContainsFunc(r.MessagePatterns, found))
}

func (r FailureRule) looksAtExits() bool {
	return r.Container != "" || len(r.ExitCodes) > 0 || r.OutOfMemory
}

func (r FailureRule) matchesExit(exits []Exit) bool {
	if !r.looksAtExits() {
		return true
	}
	i := slices.IndexFunc(exits, func(e Exit) bool { return r.Container == "" || (e.Container == r.Container && e.Code != 0) })
	return i >= 0 && (len(r.ExitCodes) == 0 || slices.Contains(r.ExitCodes, exits[i].Code)) && (!r.OutOfMemory || exits[i].OutOfMemory)
}
