package jobs

import (
	"cmp"
	"fmt"
	"slices"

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
func Judge(job Job, child Child) Verdict { return defaultJudgeOf(job)(child) }

// judgeOf returns the function that judges a job's incidents in one pass. Each gets an
// action: if an override gives none, the job's own rules decide.
func judgeOf(job Job) func(Child) Verdict {
	byRules := defaultJudgeOf(job)
	return func(child Child) Verdict {
		var verdict Verdict
		if job.Overrides.Judge != nil {
			verdict = job.Overrides.Judge(job, child)
		}
		if verdict.Action == "" {
			verdict = byRules(child)
		}
		verdict.Action = cmp.Or(verdict.Action, RestartReplica)
		return verdict
	}
}

func defaultJudgeOf(job Job) func(Child) Verdict {
	rules, _ := policy.Compile(job.Policy.FailureRules, job.Policy.OnFailure) // validation reports the same mistakes
	return func(child Child) Verdict {
		role := job.roleOf(&child)
		if child.Result == nil || (child.Damage != "" && role.Name == "") {
			return Verdict{}
		}
		return role.soften(policy.Judge(cmp.Or(child.Role, role.Name), *child.Result, role.restartPolicy(), rules), child.Result, job.Policy.FailureRules)
	}
}

// checkVerdicts refuses an action that an override has made up.
func checkVerdicts(incidents []policy.Incident) error {
	actions := []Action{FailJob, RestartReplica, RestartRole, RestartJob}
	for _, incident := range incidents {
		if action := incident.Verdict.Action; action != "" && !slices.Contains(actions, action) {
			return fmt.Errorf("Overrides.Judge gave %s the action %q, which must be one of %q", incident.Name, action, actions)
		}
	}
	return nil
}
