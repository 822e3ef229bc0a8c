package jobs

import (
	"fmt"
	"time"

	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/ledger"
	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/jobs/policy"
)

func (p RunPolicy) progressLimits() policy.ProgressLimits {
	return policy.ProgressLimits{
		Deadline: limits.Seconds(max(ptr.Deref(p.ProgressDeadlineSeconds, 0), 0)),
		Warmup:   limits.Seconds(max(ptr.Deref(p.ProgressWarmupSeconds, 0), 0)),
	}
}

// findHang declares one replica failed if the job has passed its progress deadline. The editor
// is that of the observation's ledger, whose children are a copy.
func findHang(seen *observation, edit ledger.Editor) (result monitored) {
	limit := seen.job.Policy.progressLimits()
	places, activities := activitiesOf(seen)
	hang, hung, wait := policy.Hung(activities, limit, seen.now)
	if !hung {
		return monitored{wait: wait}
	}
	at := places[hang.Replica]
	slot := seen.slot(at)
	finding := Finding{
		Role:    seen.roles[at.role].Name,
		Index:   at.index,
		Reason:  policy.ReasonNoProgress,
		Message: fmt.Sprintf("the job has made no progress for %s, and its deadline is %s", seen.now.Sub(hang.Since).Round(time.Second), limit.Deadline),
	}
	if hang.Unheard {
		finding.Disruption = true
		finding.Message += "; this replica's supervisor is no longer heard"
	}
	result.found = declare(seen, edit, finding)
	if result.found && !hang.Unheard {
		seen.heldResults.Insert(slot.Position())
	}
	return result
}

// activitiesOf lists the replicas that are to make progress. There are none while a role whose
// turn has come lacks replicas, since the others may well wait for those. Nor are there any while
// some replica has no supervisor, since that one may be the one that prints.
func activitiesOf(seen *observation) (places []place, activities []policy.Activity) {
	present := make([]int32, len(seen.roles))
	for at := range seen.slotsWhere(func(slot *ledger.Slot) bool { return slot.Desired() && slot.Succeeded() }) {
		present[at.role]++
	}
	for at, slot := range seen.slotsWhere(isUnfinished) {
		child := seen.child(slot)
		if child.Result != nil || seen.rollCallWait > 0 {
			return nil, nil // that incident comes first
		}
		started := child.Process != nil && child.Process.Attempt == child.Attempt && !child.Process.Activity.Started.IsZero()
		if (!started && !child.Ready && !child.nodeFailed()) || isBetweenRuns(child) {
			continue
		}
		present[at.role]++
		switch {
		case isSpecial(seen.roles[at.role]):
		case child.Process == nil:
			return nil, nil
		default:
			places = append(places, at)
			activities = append(activities, child.Process.Activity)
		}
	}
	for position, role := range seen.roles {
		if seen.ledger.Roles()[position].Started() && present[position] < min(role.Required(), role.Size()) {
			return nil, nil
		}
	}
	return places, activities
}
