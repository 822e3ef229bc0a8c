package queue

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/status"
)

// withoutIdleRoom is the grant of a frozen job. One whose spec is invalid makes no pods, so it keeps only
// the room that its pods have. If it has none, it waits again. The stored grant is edited as it
// stands, because the invalid spec may not even have its roles.
func (e *entry) withoutIdleRoom(c *cluster) *status.Grant {
	stored := e.job.Status.Grant
	stalled := e.job.Status.Condition(status.Stalled)
	unwritable := slices.ContainsFunc(e.job.Errors, func(err *field.Error) bool { return err.Type == field.ErrorTypeInternal })
	if stored == nil || stored.AdmitTime == nil || stalled.Reason != status.ReasonInvalidSpec || unwritable {
		return stored
	}
	if due := stalled.LastTransitionTime.Add(refusalPatience); c.now.Before(due) {
		c.wakeAt(due)
		return stored
	}

	next := *stored
	next.Placements = nil
	shrunk := false
	for _, placement := range stored.Placements {
		var used, idle []int32
		for index := range placement.Indexes.All() {
			if placement.Node == "" || e.hasBoundPod(placement.Role, index) {
				used = append(used, index)
			} else {
				idle = append(idle, index)
			}
		}
		if len(used) > 0 {
			placement.Indexes = status.IndexesOf(used...)
			next.Placements = append(next.Placements, placement)
		}
		if len(idle) > 0 {
			shrunk = true
			next.Placements = append(next.Placements, status.Placement{Role: placement.Role, Indexes: status.IndexesOf(idle...)})
		}
	}
	if !shrunk {
		return stored
	}
	next.ChangeTime = &c.stamp
	if len(e.bound) == 0 {
		next.Placements = nil
		next.AdmitTime = nil
		next.PreemptTime = nil
	}
	c.wakeAt(c.now.Add(time.Second)) // its room is granted again only once this is stored
	return &next
}

func (e *entry) hasBoundPod(roleName string, index int32) bool {
	if !e.isBatch {
		unindexed := e.job.Owner.Name + "-" + strings.ToLower(roleName)
		return e.bound.Has(e.job.ChildName(roleName, index)) || (index == 0 && e.bound.Has(unindexed))
	}
	for i := range e.roles {
		if at, found := e.roles[i].find(index); found && e.roles[i].Name == roleName {
			return e.roles[i].members[at].isBound()
		}
	}
	return false
}
