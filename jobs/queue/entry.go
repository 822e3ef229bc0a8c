package queue

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobkit/jobkit/internal/indexset"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/queue/internal/packing"
	"github.com/jobkit/jobkit/status"
)

type phase int

const (
	waiting phase = iota
	running
	// frozen is a job whose controller has not accepted its spec. Its grant stays as it is, but see [entry.withoutIdleRoom].
	frozen
	// out is a job that has finished or is suspended.
	out
)

// An entry is one job in the queue.
type entry struct {
	job      *jobs.Job
	phase    phase
	priority int32
	// next is the grant in the making, but for its placements, which are in the roles.
	next  status.Grant
	roles []role
	// isBatch is set if its children are batch Jobs, whose pods the scheduler places as it likes.
	isBatch bool
	// adopted is set if it runs and has no grant, as before there was a queue or after its
	// status was lost. It is granted the room that it has.
	adopted bool
	// released is set if this decision takes room from the job, and gained if it gives some.
	released, gained bool
	// leaving is set if some of its pods are on their way out.
	leaving bool
	// lostRoom is set if a member's room has gone, and short if it runs on with less than its minimum.
	lostRoom, short bool
	// neverRan is set if its grant has not been honoured, and it has no work to lose.
	neverRan bool
	// starves is set if it cannot start and has waited too long, and outranks if it cannot start
	// and some job has a lower priority. Either asks for a reservation.
	starves, outranks bool
	// preempted is set if this decision takes all of its room for another job.
	preempted bool
	// refused is set if the API server has refused a sample of its pods.
	refused bool
	// bound has the names of a frozen job's pods that have a node.
	bound sets.Set[string]
	// outlook is ShortestFirst's.
	outlook
}

var batchKind = batchv1.SchemeGroupVersion.WithKind("Job")

// queued reports whether the queue has a say over a job at all.
func queued(job *jobs.Job) bool {
	isForeign := func(kind jobs.ChildKind) bool { return !isPodInJob(kind) }
	return !slices.ContainsFunc(job.ChildKinds()[1:], isForeign) && (job.ChildKind().Suspend == nil || isBatch(job))
}

// isPodInJob reports whether a kind is [jobs.PodInJob], whose pods are placed as bare ones are.
func isPodInJob(kind jobs.ChildKind) bool { return kind.Kind == batchKind && !kind.RunsSeveralPods() }

func isBatch(job *jobs.Job) bool {
	return job.RunAs != nil && job.RunAs.Kind == batchKind && job.RunAs.JobLabel != "" && job.RunAs.Suspend != nil
}

// entriesOf unpacks the jobs' grants, and puts the jobs in order.
func entriesOf(snapshot Snapshot, stamp metav1.Time) (entries []*entry) {
	for i := range snapshot.Jobs {
		job := &snapshot.Jobs[i]
		if !job.Managed() || !queued(job) || job.Owner.Deleting {
			continue
		}
		e := &entry{job: job, phase: phaseOf(job), isBatch: isBatch(job), next: status.Grant{EnqueueTime: stamp}}
		if job.Status.Grant != nil {
			e.next = *job.Status.Grant
		}
		if e.phase != out {
			samples, given := snapshot.Samples[job.Owner.UID]
			if policy := &job.Policy; !given && (len(job.Plugins) > 0 || policy.RestartInPlace || policy.ProgressDeadlineSeconds != nil) {
				samples = jobs.SamplePods(*job)
			}
			e.unpack(samples)
			e.refused = snapshot.Refused.Has(job.Owner.UID)
		}
		if e.phase == running && predatesQueue(job) {
			e.adopt()
		}
		entries = append(entries, e)
	}
	slices.SortFunc(entries, func(a, b *entry) int {
		x, y := &a.job.Owner, &b.job.Owner
		return cmp.Or(a.next.EnqueueTime.Compare(b.next.EnqueueTime.Time), x.Created.Compare(y.Created),
			cmp.Compare(x.Namespace, y.Namespace), cmp.Compare(x.Name, y.Name), cmp.Compare(x.UID, y.UID))
	})
	return entries
}

func phaseOf(job *jobs.Job) phase {
	s := &job.Status
	var span int64
	for i := range job.Roles {
		r := &job.Roles[i]
		span += int64(r.Span()) * int64(podsPerChild(r))
		if r.Template == nil || r.Replicas < 0 {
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

// predatesQueue reports whether the job started before there was a queue.
func predatesQueue(job *jobs.Job) bool { return job.Status.Grant == nil && job.Status.StartTime != nil }

func (e *entry) unpack(samples map[string]*corev1.Pod) {
	for i := range e.job.Roles {
		r := role{Role: &e.job.Roles[i], done: e.job.Status.ReplicaStatuses[e.job.Roles[i].Name].SucceededIndexes}
		if r.Template == nil {
			continue
		}
		r.spec = &r.Template.Spec
		if sample := samples[r.Name]; sample != nil {
			r.spec = &sample.Spec
		}
		r.members = membersOf(e.job.Status.Grant, r.Role)
		e.setBounds(&r)
		e.roles = append(e.roles, r)
	}
	e.markLaterStages()
}

func (e *entry) setBounds(r *role) {
	if e.isBatch {
		r.asked = int32(min(int64(r.Replicas)*int64(podsPerChild(r.Role)), indexset.Limit))
		r.least = r.asked
		r.most = r.asked
		return
	}
	r.least = r.Required()
	r.asked = r.Replicas
	r.most = r.Span()
	for _, rule := range e.job.Policy.SuccessRules {
		if rule.AtLeast != nil && rule.Counts(r.Name, 0) {
			r.least = max(r.least, min(*rule.AtLeast, r.Replicas))
		}
	}
	// Whoever has scaled the role down does not want it to grow back.
	if highest := e.next.Requested[r.Name]; r.Replicas < highest {
		r.most = max(r.Replicas, 0)
	} else if r.least < r.most && r.Replicas > highest {
		e.next.Requested = maps.Clone(e.next.Requested)
		if e.next.Requested == nil {
			e.next.Requested = map[string]int32{}
		}
		e.next.Requested[r.Name] = r.Replicas
	}
}

// adopt gives the job a member for each replica that it asks for. The survey finds where their pods are.
func (e *entry) adopt() {
	e.adopted = true
	e.phase = running
	for i := range e.roles {
		r := &e.roles[i]
		for index := range r.asked {
			r.members = append(r.members, member{index: index, Spot: packing.Nowhere})
		}
	}
}

// members yields every member, with its role.
func (e *entry) members() iter.Seq2[*role, *member] {
	return func(yield func(*role, *member) bool) {
		for i := range e.roles {
			for j := range e.roles[i].members {
				if !yield(&e.roles[i], &e.roles[i].members[j]) {
					return
				}
			}
		}
	}
}

// vacancies returns n indexes that are not members: the protected ones, and then the lowest.
func (e *entry) vacancies(r *role, n int32) []int32 {
	var indexes []int32
	for _, rule := range e.job.Policy.SuccessRules {
		if !e.isBatch && rule.Index != nil && *rule.Index < r.Span() && rule.Counts(r.Name, *rule.Index) && !slices.Contains(indexes, *rule.Index) {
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
	for r, m := range e.members() {
		switch {
		case m.Node < 0:
		case strings.EqualFold(r.Name, "PS"):
			servers = append(servers, m.Node)
		case m.index == 0 && (r.Leader || leader == nil):
			leader = []int32{m.Node}
		}
	}
	if servers != nil {
		return servers
	}
	return leader
}
