package queue

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/indexset"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/queue/internal/packing"
	"github.com/jobkit/jobkit/status"
)

// A role counts in pods. Those of a batch Job have consecutive indexes.
type role struct {
	*jobs.Role
	// spec is that of a sample of its pods.
	spec  *corev1.PodSpec
	shape *packing.Shape
	// usage is what one of its pods takes of a quota, or nil until that is needed.
	usage usage
	// least and most bound the number of members, and asked is the spec's number.
	least, asked, most int32
	done               status.Indexes
	// later is set while the role waits for another to complete, and so needs no room.
	later bool
	// members are in index order.
	members []member
	// target is the size that ShortestFirst has for it.
	target int32
}

// A member is a pod that may run.
type member struct {
	index int32
	packing.Spot
	// nodeName is what the stored grant says, even if there is no such node.
	nodeName string
	// charged is the room that is set aside for it, or nil for none.
	charged *packing.Shape
	// pod is its pod if it has one that is not leaving, bound or not.
	pod *corev1.Pod
}

func (m *member) isBound() bool { return m.pod != nil && m.pod.Spec.NodeName != "" }

func podsPerChild(r *jobs.Role) int32 { return max(r.PodsPerReplica, 1) }

func (r *role) size() int32 { return int32(len(r.members)) }

func (r *role) isDone(index int32) bool { return r.done.Has(index / podsPerChild(r.Role)) }

func (r *role) needsRoom(index int32) bool { return !r.later && !r.isDone(index) }

// isElastic reports whether the queue chooses the role's size now. Once replicas of a role are
// finishing, a new one would come too late.
func (r *role) isElastic() bool {
	return r.least < r.most && r.Replicas > 0 && r.done == "" && !r.later
}

// membersOf lists the pods of a role that a grant has and the spec allows.
func membersOf(grant *status.Grant, role *jobs.Role) []member {
	if grant == nil || grant.AdmitTime == nil {
		return nil
	}
	var members []member
	span := int64(role.Span()) * int64(podsPerChild(role))
	for _, placement := range grant.Placements {
		if placement.Role != role.Name {
			continue
		}
		for index := range placement.Indexes.All() {
			if int64(index) >= span || len(members) >= indexset.Limit {
				break
			}
			members = append(members, member{index: index, Spot: packing.Spot{Node: -1, Device: placement.Device}, nodeName: placement.Node})
		}
	}
	slices.SortStableFunc(members, func(a, b member) int { return cmp.Compare(a.index, b.index) })
	return slices.CompactFunc(members, func(a, b member) bool { return a.index == b.index })
}

func (r *role) find(index int32) (int, bool) {
	return slices.BinarySearchFunc(r.members, index, func(m member, index int32) int { return cmp.Compare(m.index, index) })
}

func (r *role) add(m member) {
	at, _ := r.find(m.index)
	r.members = slices.Insert(r.members, at, m)
}

func (r *role) remove(index int32) {
	if at, found := r.find(index); found {
		r.members = slices.Delete(r.members, at, at+1)
	}
}

// markLaterStages finds the roles that wait, directly or not, for one that has yet to complete.
func (e *entry) markLaterStages() {
	named := func(name string) *role {
		if i := slices.IndexFunc(e.roles, func(r role) bool { return strings.EqualFold(r.Name, name) }); i >= 0 {
			return &e.roles[i]
		}
		return nil
	}
	for again := true; again; {
		again = false
		for _, dependency := range e.job.Policy.StartOrder {
			r, after := named(dependency.Role), named(dependency.After)
			if r == nil || after == nil || r.later || e.job.Status.ReplicaStatuses[r.Name].Started {
				continue
			}
			if after.later || (dependency.Until == jobs.Complete && !after.isComplete()) {
				r.later = true
				again = true
			}
		}
	}
}

func (r *role) isComplete() bool {
	return r.done.Len()*podsPerChild(r.Role) >= max(r.least, r.size())
}
