package engine

import (
	"time"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

const (
	// gatherPerChild sets how long routine changes are gathered for one pass. A pass
	// takes time in the number of children, so one for each change would be quadratic.
	gatherPerChild = 250 * time.Microsecond
	minGather      = 100 * time.Millisecond
	maxGather      = 250 * time.Millisecond
)

// A pace tells the changes that can bring a transition from those that can wait.
type pace struct {
	// job is nil once it has finished and has no child at work, so that it takes no memory.
	job    *jobs.Job
	gather time.Duration
	// short is how many more of each role's children must be ready for the role to be.
	short map[string]int32
}

// paceOf is the pace of a job that has reached a status.
func paceOf(job jobs.Job, s status.Job) *pace {
	// A planned ending may never be stored, and the children's results then still count.
	over := job.Status.Finished() && s.Total().Active == 0
	job.Status = s
	p := &pace{job: &job, short: make(map[string]int32, len(job.Roles))}
	for _, role := range job.Roles {
		r := s.ReplicaStatuses[role.Name]
		p.short[role.Name] = role.Required() - role.Spares - r.Ready - r.Succeeded
		p.gather = min(p.gather+time.Duration(max(role.Size(), 0))*gatherPerChild, maxGather)
	}
	p.gather = max(p.gather, minGather)
	if over {
		return &pace{gather: p.gather}
	}
	return p
}

// wait is how long the pass for a change may be put off. The child is nil for a supporting object.
func (p *pace) wait(child *jobs.Child, gone bool) time.Duration {
	switch {
	case p.job.Status.Finished():
		return p.gather
	case gone || child == nil:
		return 0
	}
	running := p.job.Status.Is(status.Running)
	if child.Result != nil || child.Restarts > 0 || (running && !child.Ready) {
		return 0
	}
	if child.Ready && !running {
		if p.short[child.Role]--; p.short[child.Role] <= 0 {
			return 0
		}
	}
	return p.gather
}

// waitForPodOf is wait for a pod of one of the job's batch Jobs. Only a Job's lone pod decides anything at once.
func (p *pace) waitForPodOf(batchJob string) time.Duration {
	if role, _, _ := p.job.ParseChildName(batchJob); p.job.KindOf(role).RunsSeveralPods() {
		return maxGather
	}
	return 0
}
