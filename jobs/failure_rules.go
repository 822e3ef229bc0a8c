package jobs

import (
	"cmp"

	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/jobs/policy"
)

// Action is what a job does about a failed or disrupted replica.
type Action = policy.Action

const (
	// FailJob ends the job.
	FailJob = policy.FailJob
	// RestartReplica replaces that replica alone.
	RestartReplica = policy.RestartReplica
	// RestartRole replaces every replica of its role, finished ones included.
	RestartRole = policy.RestartRole
	// RestartJob starts the whole job again, in its start order.
	RestartJob = policy.RestartJob
)

// FailureRule picks an action for the incidents that match all of its fields.
type FailureRule = policy.FailureRule

// SuccessRule holds when enough of some replicas have succeeded.
type SuccessRule = policy.SuccessRule

// Verdict is what to do about one child.
type Verdict = policy.Verdict

// Judge says what to do about a child. The first failure rule that matches decides,
// then the policy's OnFailure, and then the role's restart policy. A damaged child whose
// role cannot be told gets no verdict.
//
// It does not consult [Overrides], so that an override can call it. It judges the child
// alone: [Decide] also skips a child that is retired or damaged, and one whose crash
// another incident explains. Each call compiles the rules' patterns. To judge many
// children, or pods with names of your own, use [policy.Judge].
func Judge(job Job, child Child) Verdict {
	role := job.roleOf(&child)
	if child.Result == nil || (child.Damage != "" && role.Name == "") {
		return Verdict{}
	}
	spec := lifecycle.Spec{Roles: []lifecycle.Role{job.lifecycleRole(role)}, FailureRules: job.Policy.FailureRules, OnFailure: job.Policy.OnFailure}
	return spec.Judge(cmp.Or(child.Role, role.Name), *child.Result)
}
