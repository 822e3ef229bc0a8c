package jobs

import (
	"fmt"
	"slices"
	"time"

	"github.com/jobkit/jobkit/internal/stored"
	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
)

// longestHold stands for a hold's limit until the plugins have given theirs.
const longestHold = 100 * 365 * 24 * time.Hour

// specOf describes a job to the lifecycle, leaving out the overrides and the doubts.
func specOf(job Job) lifecycle.Spec {
	p := job.Policy
	spec := lifecycle.Spec{
		Roles:                   rolesOf(job),
		FailureRules:            p.FailureRules,
		OnFailure:               p.OnFailure,
		Limits:                  policy.Limits{Failures: p.BackoffLimit, Disruptions: p.DisruptionLimit},
		SuccessRules:            p.SuccessRules,
		OverlapAttempts:         p.OverlapAttempts,
		RestartInPlace:          p.RestartInPlace,
		WatchesProgress:         p.ProgressDeadlineSeconds != nil,
		Suspend:                 p.Suspend,
		CreateAllSuspended:      job.ChildKind().MakeAllSuspended,
		ActiveDeadlineSeconds:   p.ActiveDeadlineSeconds,
		StartupDeadlineSeconds:  p.StartupDeadlineSeconds,
		DelayStartTime:          true, // until the plugins have said that nothing waits
		StalledSince:            stalledSince(job),
		CleanPodPolicy:          p.CleanPodPolicy,
		SidecarGraceSeconds:     p.SidecarGraceSeconds,
		CountStoppedAsSucceeded: !job.Dialect.LeavesStoppedUncounted,
		Inherited:               stored.Inherited(job.Status),
	}
	for _, d := range p.StartOrder {
		spec.StartOrder = append(spec.StartOrder, lifecycle.Dependency{Role: d.Role, After: d.After, UntilComplete: d.Until == Complete})
	}
	if len(job.Plugins) > 0 {
		spec.Hold = longestHold
	}
	return spec
}

func rolesOf(job Job) []lifecycle.Role {
	sized := len(validateSizes(job)) == 0
	roles := make([]lifecycle.Role, min(len(job.Roles), maxRoles))
	for i := range roles {
		roles[i] = job.lifecycleRole(&job.Roles[i])
		if !sized {
			roles[i].Indexes = []int32{} // nothing can be said of its indexes
		}
	}
	return roles
}

func (j Job) lifecycleRole(role *Role) lifecycle.Role {
	restart := role.restartPolicy()
	if role.runsInJobs() && restart == RestartNever {
		restart = RestartOnFailure // in a Job, Never means that each try has a new pod
	}
	return lifecycle.Role{
		Name:            role.Name,
		Replicas:        role.Replicas,
		MinReplicas:     role.MinReplicas,
		Spares:          role.Spares,
		Indexes:         role.Indexes,
		RestartPolicy:   restart,
		Leader:          role.Leader,
		Optional:        role.Optional,
		LongRunning:     role.LongRunning,
		Coupled:         role.Coupled,
		FirstIsCoupled:  role.FirstIsCoupled,
		SuspendsInPlace: j.KindOf(role.Name).Suspend != nil,
	}
}

// overridesOf puts the job's overrides and rules of reuse in the lifecycle's terms. If the
// job's Judge makes up an action, that is passed to refuse.
func overridesOf(seen *reading, refuse func(error)) lifecycle.Overrides {
	job := seen.job
	childOf := func(member lifecycle.Member) Child {
		if member.Replica == nil {
			return Child{Role: member.Role, Index: member.Index, Attempt: member.Attempt, Ended: true}
		}
		return seen.children[member.Position].as(member.Replica)
	}
	overrides := lifecycle.Overrides{Name: job.ChildName, Backoff: job.Overrides.Backoff}
	if job.Overrides.Judge != nil {
		overrides.Judge = func(member lifecycle.Member, result pods.Result) Verdict {
			child := childOf(member)
			child.Result = &result
			verdict := job.Overrides.Judge(job, child)
			if actions := []Action{FailJob, RestartReplica, RestartRole, RestartJob}; verdict.Action != "" && !slices.Contains(actions, verdict.Action) {
				refuse(fmt.Errorf("Overrides.Judge gave %s the action %q, which must be one of %q", job.ChildName(member.Role, member.Index), verdict.Action, actions))
			}
			return verdict
		}
	}
	if job.Overrides.ScaleDown != nil {
		overrides.ScaleDown = func(a, b lifecycle.Member) int { return job.Overrides.ScaleDown(childOf(a), childOf(b)) }
	}
	if job.Policy.RestartInPlace {
		overrides.Reuse = reuseOf(seen)
		overrides.HasRendezvous = func(member lifecycle.Member) bool { return job.hasRendezvous(&seen.children[member.Position]) }
	}
	return overrides
}
