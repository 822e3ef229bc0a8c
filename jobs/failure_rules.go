package jobs

import "github.com/jobkit/jobkit/jobs/policy"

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
// then the policy's OnFailure, and then the role's restart policy.
//
// It does not consult [Overrides], so that an override can call it. It judges the child
// alone: [Decide] also skips a child that is retired or damaged, and one whose crash
// another incident explains. Each call compiles the rules' patterns. To judge many
// children, or pods with names of your own, use [policy.Judge].
func Judge(job Job, child Child) Verdict { return defaultJudgeOf(job)(child) }

// judgeOf returns the function that judges a job's children in one pass.
func judgeOf(job Job) func(Child) Verdict {
	if job.Overrides.Judge != nil {
		return func(child Child) Verdict { return job.Overrides.Judge(job, child) }
	}
	return defaultJudgeOf(job)
}

func defaultJudgeOf(job Job) func(Child) Verdict {
	rules, _ := policy.Compile(job.Policy.FailureRules, job.Policy.OnFailure) // validation reports the same mistakes
	return func(child Child) Verdict {
		if child.Result == nil {
			return Verdict{}
		}
		return policy.Judge(child.Role, *child.Result, findRole(job.Roles, child.Role).restartPolicy(), rules)
	}
}
