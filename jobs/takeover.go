package jobs

import (
	"slices"

	"github.com/jobkit/jobkit/internal/guard"
	"github.com/jobkit/jobkit/internal/ledger"
	"github.com/jobkit/jobkit/status"
)

// takenOver reports whether the status is another operator's. Ours has the kind of child
// from the write that first makes the job Created.
func takenOver(s status.Job) bool {
	return s.ChildKind == "" && (s.Is(status.Created) || s.Is(status.Running))
}

// withoutPriorRestarts returns the children, less the container restarts that they had when
// the job was taken over. On that pass it records them in the ledger.
func withoutPriorRestarts(edit ledger.Editor, s status.Job, children []Child) []Child {
	cloned := false
	for position := range edit.Roles() {
		role := &edit.Roles()[position]
		if takenOver(s) && !s.Finished() {
			edit.SetPriorRestarts(position, restartsByIndex(role, children))
		}
		for index, prior := range role.PriorRestarts() {
			if index >= role.Len() || !role.Slot(index).HasChild() {
				continue
			}
			if !cloned {
				children = slices.Clone(children)
				cloned = true
			}
			child := &children[role.Slot(index).Position()]
			child.Restarts = max(child.Restarts-prior, 0)
		}
	}
	return children
}

func restartsByIndex(role *ledger.Role, children []Child) map[int32]int32 {
	restarts := map[int32]int32{}
	for index := range role.Len() {
		if slot := role.Slot(index); slot.HasChild() && children[slot.Position()].Restarts > 0 {
			restarts[index] = children[slot.Position()].Restarts
		}
	}
	return restarts
}

// finishedElsewhere reports whether a job ended under another operator. Its counts then stay
// as they are, because the pods that they count may have gone.
func finishedElsewhere(s status.Job) bool { return s.Finished() && s.ChildKind == "" }

// withStandIns returns the snapshot's children, and the job's objects that stand for some.
func withStandIns(job Job, snapshot Snapshot) []Child {
	children := snapshot.Children
	if job.StandIn == nil {
		return children
	}
	for _, object := range snapshot.Objects {
		if !job.Owner.Controls(object) {
			continue
		}
		var child Child
		stands := false
		_ = guard.Do(func() { child, stands = job.StandIn(job, object) }) // one that cannot be read stands for nothing
		if stands {
			child.Object = object
			children = append(slices.Clip(children), child)
		}
	}
	return children
}
