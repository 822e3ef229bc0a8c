package queue

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/queue/internal/packing"
)

// checkPriorities gives each job the priority of its scheduling policy, or else the highest of its pods'.
//
// The API server holds pods' classes against quotas, and never sees the policy's. So a class that is higher
// than the pods' own counts only if the namespace could run the job's pods with it. Running jobs have the
// first claim on such a quota, and then the others in their order of arrival.
func (p *shortestFirst) checkPriorities(snapshot Snapshot) {
	quotas := quotasByNamespace(snapshot.Quotas)
	for _, phase := range [...]phase{running, waiting} {
		for _, e := range p.entries {
			if e.phase != phase {
				continue
			}
			e.priority = e.priorityOfPods(snapshot.Priorities)
			class := ptr.Deref(e.job.Policy.SchedulingPolicy, jobs.SchedulingPolicy{}).PriorityClass
			if class == "" {
				continue
			}
			asked := snapshot.Priorities[class]
			if asked <= e.priority || (!snapshot.RefusedClass.Has(e.job.Owner.UID) && e.borrow(class, quotas[e.job.Owner.Namespace])) {
				e.priority = asked
			}
		}
	}
}

func (e *entry) priorityOfPods(classes map[string]int32) int32 {
	var highest int32
	for i := range e.roles {
		spec := e.roles[i].spec
		if priority := ptr.Deref(spec.Priority, classes[spec.PriorityClassName]); i == 0 || priority > highest {
			highest = priority
		}
	}
	return highest
}

// borrow charges the quotas of a priority class as if the job's pods had it, and reports whether they have room.
func (e *entry) borrow(class string, quotas []*quota) bool {
	demands := make([]packing.Demand, len(e.roles))
	for i := range e.roles {
		demands[i].Count = e.roles[i].asked
	}
	if slices.ContainsFunc(quotas, func(q *quota) bool { return q.lacking(q.chargeFor(e, demands, class)) != "" }) {
		return false
	}
	for _, q := range quotas {
		q.use(q.chargeFor(e, demands, class))
	}
	return true
}
