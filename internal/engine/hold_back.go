package engine

import (
	"cmp"
	"slices"
	"time"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

const (
	// replicasPerHoldBack is how many replicas make a job's counts wait for one more Options.HoldBack, up to mostHoldBacks.
	replicasPerHoldBack = 50
	mostHoldBacks       = 20
	// quietPart is the part of that time without a further change after which they are written all the same.
	quietPart = 5
	// mostRationed is the longest that counts wait because other jobs have used up Options.Routine.
	mostRationed = 10 * time.Second
)

// A heldWrite is a change of counts that has not been written. Its zero value is none.
type heldWrite struct {
	// since is when the first change came, and changed when the number of ready replicas last did.
	since, changed time.Time
	ready          int32
}

// mayHoldBack reports whether a plan that changes no child may wait for now, and for how long. Updates of
// supporting objects wait along with the counts that they follow, as a hostfile follows the ready workers.
func (e *Engine) mayHoldBack(memo *memo, job jobs.Job, plan jobs.Plan) (hold bool, wait time.Duration) {
	stored, planned := job.Status, plan.Status
	if !onlyUpdatesSupport(job, plan) {
		return false, 0
	}
	if sameStatus(stored, planned) {
		memo.held = heldWrite{}
		return len(plan.Update) == 0, 0
	}
	if e.opts.HoldBack == 0 || !sameStatus(withoutCounts(stored), withoutCounts(planned)) {
		return false, 0
	}
	ready := planned.Total().Ready
	if len(plan.Update) > 0 && ready <= stored.Total().Ready {
		return false, 0
	}
	now := e.opts.Clock.Now()
	if memo.held.since.IsZero() || ready != memo.held.ready {
		memo.held = heldWrite{since: cmp.Or(memo.held.since, now), changed: now, ready: ready}
	}
	longest := e.opts.HoldBack * time.Duration(holdBacks(stored, planned))
	quiet := max(longest/quietPart, e.opts.HoldBack)
	wait = min(memo.held.since.Add(longest).Sub(now), memo.held.changed.Add(quiet).Sub(now))
	if wait <= 0 && len(plan.Update) == 0 && now.Sub(memo.held.since) < mostRationed && !e.mayWriteRoutinely() {
		wait = e.opts.HoldBack
	}
	return wait > 0, wait
}

func (e *Engine) mayWriteRoutinely() bool {
	return e.opts.Routine == nil || e.opts.Routine.AllowN(e.opts.Clock.Now(), 1)
}

// announce tells of a plan's transitions. An event that says only that all goes well may be left out.
func (e *Engine) announce(store Store, events []jobs.Event) {
	for _, event := range events {
		if event.State != "" {
			store.Entered(event.State)
		}
		if isRoutine := event.State == status.Created || event.State == status.Running; !isRoutine || e.mayWriteRoutinely() {
			store.Emit(event)
		}
	}
}

func onlyUpdatesSupport(job jobs.Job, plan jobs.Plan) bool {
	ofChild := func(update jobs.Update) bool { return job.HasChildKind(refOf(update.Old).Kind) }
	return len(plan.Delete)+len(plan.Ensure)+len(plan.Create) == 0 && !plan.DeleteJob && !slices.ContainsFunc(plan.Update, ofChild)
}

// holdBacks is how many times Options.HoldBack a change may wait. Only one in the ready replicas waits for more than one.
func holdBacks(stored, planned status.Job) int32 {
	for name, role := range planned.ReplicaStatuses {
		if before := stored.ReplicaStatuses[name]; role.CreatedIndexes != before.CreatedIndexes || role.Active != before.Active {
			return 1
		}
	}
	return min(max(planned.Total().Active/replicasPerHoldBack, 1), mostHoldBacks)
}

// withoutCounts clears what may be written late. CreatedIndexes goes with Active:
// an index that is not in it yet is only one whose loss would go uncounted.
func withoutCounts(s status.Job) status.Job {
	roles := make(map[string]status.Replicas, len(s.ReplicaStatuses))
	for name, r := range s.ReplicaStatuses {
		r.Active, r.Ready, r.Terminating, r.CreatedIndexes = 0, 0, 0, ""
		if s.Finished() {
			r = status.Replicas{}
		}
		roles[name] = r
	}
	s.ReplicaStatuses = roles
	s.Summary = nil

	// These messages may name another child, or quote another error, on every pass.
	s.Conditions = slices.Clone(s.Conditions)
	for i, condition := range s.Conditions {
		switch condition.Reason {
		case status.ReasonStarting, status.ReasonDraining, status.ReasonPluginFailed, status.ReasonUnresolved:
			s.Conditions[i].Message = ""
		}
	}
	return s
}
