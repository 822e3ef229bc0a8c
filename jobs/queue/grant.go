package queue

import (
	"cmp"
	"time"

	"github.com/jobkit/jobkit/internal/indexset"
	"github.com/jobkit/jobkit/jobs/queue/internal/packing"
	"github.com/jobkit/jobkit/status"
)

// writeOrder puts the jobs that give room up before those that may get it.
func (e *entry) writeOrder() int {
	if e.released || e.phase == out {
		return 0
	}
	return 1
}

// waitingSince is when the job last began to wait.
func (e *entry) waitingSince() time.Time { return cmp.Or(e.next.ChangeTime, &e.next.EnqueueTime).Time }

// grant packs the entry.
func (e *entry) grant(c *cluster) *status.Grant {
	stored, next := e.job.Status.Grant, e.next
	switch {
	case e.phase == frozen:
		return e.withoutIdleRoom(c)
	case e.phase == out && (stored == nil || !e.job.Status.Finished()):
		return nil
	case e.phase == out:
		next.Reason, next.Message = "", ""
		next.FinishTime = cmp.Or(next.FinishTime, e.job.Status.CompletionTime, &c.stamp)
	case e.phase == running:
		if started := e.job.Status.StartTime; next.AdmitTime == nil && started != nil && stored != nil {
			next.WaitedSeconds += max(int64(c.stamp.Sub(e.waitingSince()).Seconds()), 0)
		}
		next.Reason, next.Message = "", ""
		next.AdmitTime = cmp.Or(next.AdmitTime, &c.stamp)
	default:
		next.AdmitTime = nil
		if e.preempted {
			next.Reason = ReasonQueued
			next.Message = preemptedMessage
			next.PreemptTime = &c.stamp
		}
	}
	if e.released || e.gained {
		next.ChangeTime = &c.stamp
		next.ServiceSeconds = int64(e.service)
		next.Mark = nil
	}
	next.Placements = nil
	for i := range e.roles {
		next.Placements = append(next.Placements, c.placementsOf(&e.roles[i])...)
	}
	return &next
}

func (c *capacity) placementsOf(r *role) []status.Placement {
	var spots []packing.Spot
	sets := map[packing.Spot]*indexset.Builder{}
	for _, m := range r.members {
		if sets[m.Spot] == nil {
			sets[m.Spot] = &indexset.Builder{}
			spots = append(spots, m.Spot)
		}
		sets[m.Spot].Add(m.index)
	}
	placements := make([]status.Placement, len(spots))
	for i, s := range spots {
		placements[i] = status.Placement{Role: r.Name, Indexes: status.Indexes(sets[s].String()), Node: c.NodeName(s.Node), Device: s.Device}
	}
	return placements
}
