package queue

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jobkit/jobkit/internal/indexset"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

type phase int

const (
	waiting phase = iota
	running
	// frozen is a job whose controller has not accepted its spec. Its grant stays as it is.
	frozen
	// out is a job that has finished or is suspended.
	out
)

// An entry is one job in the queue.
type entry struct {
	job   *jobs.Job
	phase phase
	// next is the grant in the making, but for its placements, which are in the roles.
	next  status.Grant
	roles []role
	// released is set if this decision takes room from the job, and gained if it gives some.
	released, gained bool
	// leaving is set if some of its pods are on their way out.
	leaving bool
}

type role struct {
	*jobs.Role
	shape *shape
	// least and most bound the number of members.
	least, most int32
	done        status.Indexes
	// members are in index order.
	members []member
}

// A member is a replica that may run.
type member struct {
	index int32
	spot
	// nodeName is what the stored grant says, even if there is no such node.
	nodeName string
	// charged is the room that is set aside for it, or nil for none.
	charged *shape
}

// queued reports whether the queue has a say over a job at all.
func queued(job *jobs.Job) bool { return job.ChildKind().Suspend == nil }

// enter unpacks the jobs' grants, and puts the jobs in order.
func (p *pass) enter(all []jobs.Job) {
	for i := range all {
		job := &all[i]
		if !job.Managed() || !queued(job) {
			continue
		}
		e := &entry{job: job, phase: phaseOf(job), next: status.Grant{EnqueueTime: p.stamp}}
		if job.Status.Grant != nil {
			e.next = *job.Status.Grant
		}
		if e.phase != out {
			e.unpack()
		}
		p.entries = append(p.entries, e)
	}
	slices.SortFunc(p.entries, func(a, b *entry) int {
		x, y := &a.job.Owner, &b.job.Owner
		return cmp.Or(a.next.EnqueueTime.Compare(b.next.EnqueueTime.Time), x.Created.Compare(y.Created),
			cmp.Compare(x.Namespace, y.Namespace), cmp.Compare(x.Name, y.Name), cmp.Compare(x.UID, y.UID))
	})
}

func phaseOf(job *jobs.Job) phase {
	s := &job.Status
	var span int64
	for i := range job.Roles {
		if span += int64(job.Roles[i].Span()); job.Roles[i].Template == nil || job.Roles[i].Replicas < 0 {
			span = indexset.Limit + 1
		}
	}
	switch {
	case s.Finished(), job.Policy.Suspend && s.StartTime == nil:
		return out
	case job.Policy.Suspend, s.ObservedGeneration != job.Owner.Generation, len(job.Errors) > 0, span > indexset.Limit,
		s.Condition(status.Stalled).Reason == status.ReasonInvalidSpec:
		return frozen
	case predatesQueue(job), s.Grant != nil && s.Grant.AdmitTime != nil:
		return running
	}
	return waiting
}

// predatesQueue reports whether the job started before there was a queue. It is
// then granted the room that it has.
func predatesQueue(job *jobs.Job) bool { return job.Status.Grant == nil && job.Status.StartTime != nil }

func (e *entry) unpack() {
	for i := range e.job.Roles {
		r := role{Role: &e.job.Roles[i], done: e.job.Status.ReplicaStatuses[e.job.Roles[i].Name].SucceededIndexes}
		if r.Template == nil {
			continue
		}
		r.least, r.most = r.Required(), r.Span()
		for _, rule := range e.job.Policy.SuccessRules {
			if rule.AtLeast != nil && rule.Counts(r.Name, 0) {
				r.least = max(r.least, min(*rule.AtLeast, r.Replicas))
			}
		}
		r.members = membersOf(e.job.Status.Grant, r.Role)
		if e.phase == running && predatesQueue(e.job) {
			for index := range r.Replicas {
				r.members = append(r.members, member{index: index, spot: nowhere})
			}
		}
		e.roles = append(e.roles, r)
	}
}

// membersOf lists the replicas of a role that a grant has and the spec allows.
func membersOf(grant *status.Grant, role *jobs.Role) []member {
	if grant == nil || grant.AdmitTime == nil {
		return nil
	}
	var members []member
	span := role.Span()
	for _, placement := range grant.Placements {
		if placement.Role != role.Name {
			continue
		}
		for index := range placement.Indexes.All() {
			if index >= span || len(members) >= indexset.Limit {
				break
			}
			members = append(members, member{index: index, spot: spot{-1, placement.Device}, nodeName: placement.Node})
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

// vacancies returns n indexes that are not members: the protected ones, and then the lowest.
func (e *entry) vacancies(r *role, n int32) []int32 {
	var indexes []int32
	for _, rule := range e.job.Policy.SuccessRules {
		if rule.Index != nil && *rule.Index < r.most && rule.Counts(r.Name, *rule.Index) && !slices.Contains(indexes, *rule.Index) {
			if _, member := r.find(*rule.Index); !member {
				indexes = append(indexes, *rule.Index)
			}
		}
	}
	named := len(indexes)
	for index := int32(0); index < r.most && (index == 0 || int32(len(indexes)) < n); index++ {
		if _, member := r.find(index); !member && !slices.Contains(indexes[:named], index) && r.Replicas > 0 {
			indexes = append(indexes, index)
		}
	}
	return indexes
}

// protected reports whether a replica is never taken away. Index 0 is every role's
// leader or rendezvous host, if it has one.
func (e *entry) protected(r *role, index int32) bool {
	return index == 0 || slices.ContainsFunc(e.job.Policy.SuccessRules, func(rule jobs.SuccessRule) bool {
		return rule.Index != nil && rule.Counts(r.Name, index)
	})
}

// anchors are the nodes of the job's parameter servers, or else of its leader.
func (e *entry) anchors() []int32 {
	var servers, leader []int32
	for i := range e.roles {
		r := &e.roles[i]
		for _, m := range r.members {
			switch {
			case m.node < 0:
			case strings.EqualFold(r.Name, "PS"):
				servers = append(servers, m.node)
			case m.index == 0 && (r.Leader || leader == nil):
				leader = []int32{m.node}
			}
		}
	}
	if servers != nil {
		return servers
	}
	return leader
}

// writeOrder puts the jobs that give room up before those that may get it.
func (e *entry) writeOrder() int {
	if e.released || e.phase == out {
		return 0
	}
	return 1
}

// grant packs the entry.
func (e *entry) grant(p *pass) *status.Grant {
	stored, next := e.job.Status.Grant, e.next
	switch {
	case e.phase == frozen:
		return stored
	case e.phase == out && (stored == nil || !e.job.Status.Finished()):
		return nil
	case e.phase == out:
		next.Reason, next.Message = "", ""
		next.FinishTime = cmp.Or(next.FinishTime, e.job.Status.CompletionTime, &p.stamp)
	case e.phase == running:
		next.Reason, next.Message = "", ""
		next.AdmitTime = cmp.Or(next.AdmitTime, &p.stamp)
	default:
		next.AdmitTime = nil
	}
	if e.released || e.gained {
		next.ChangeTime = &p.stamp
	}

	next.Placements = nil
	for i := range e.roles {
		var spots []spot
		sets := map[spot]*indexset.Builder{}
		for _, m := range e.roles[i].members {
			if sets[m.spot] == nil {
				sets[m.spot], spots = &indexset.Builder{}, append(spots, m.spot)
			}
			sets[m.spot].Add(m.index)
		}
		for _, s := range spots {
			next.Placements = append(next.Placements,
				status.Placement{Role: e.roles[i].Name, Indexes: status.Indexes(sets[s].String()), Node: p.nodeName(s.node), Device: s.device})
		}
	}
	return &next
}
