package queue

import (
	"cmp"
	"time"

	"github.com/jobkit/jobkit/internal/indexset"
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
func (e *entry) grant(p *pass) *status.Grant {
	stored, next := e.job.Status.Grant, e.next
	switch {
	case e.phase == frozen:
		return e.withoutIdleRoom(p)
	case e.phase == out && (stored == nil || !e.job.Status.Finished()):
		return nil
	case e.phase == out:
		next.Reason, next.Message = "", ""
		next.FinishTime = cmp.Or(next.FinishTime, e.job.Status.CompletionTime, &p.stamp)
	case e.phase == running:
		if started := e.job.Status.StartTime; next.AdmitTime == nil && started != nil && stored != nil {
			next.WaitedSeconds += max(int64(p.stamp.Sub(e.waitingSince()).Seconds()), 0)
		}
		next.Reason, next.Message = "", ""
		next.AdmitTime = cmp.Or(next.AdmitTime, &p.stamp)
	default:
		next.AdmitTime = nil
		next.PreemptTime = nil
	}
	if e.released || e.gained {
		next.ChangeTime = &p.stamp
		next.ServiceSeconds = int64(e.service)
		next.Mark = nil
	}
	next.Placements = nil
	for i := range e.roles {
		next.Placements = append(next.Placements, p.placementsOf(&e.roles[i])...)
	}
	return &next
}

func (p *pass) placementsOf(r *role) []status.Placement {
	var spots []spot
	sets := map[spot]*indexset.Builder{}
	for _, m := range r.members {
		if sets[m.spot] == nil {
			sets[m.spot] = &indexset.Builder{}
			spots = append(spots, m.spot)
		}
		sets[m.spot].Add(m.index)
	}
	placements := make([]status.Placement, len(spots))
	for i, s := range spots {
		placements[i] = status.Placement{Role: r.Name, Indexes: status.Indexes(sets[s].String()), Node: p.nodeName(s.node), Device: s.device}
	}
	return placements
}
