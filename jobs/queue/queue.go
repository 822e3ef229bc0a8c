// Package queue admits, places and resizes pod-backed jobs across a cluster.
//
// Jobs wait until they fit whole, run on as few nodes as will hold them, shrink for
// a job that has waited too long, and grow into idle room. The scheme is DRAGON's
// (Lin, Yeh and Chou, CLOSER 2019).
//
// It has two halves, which share only the grant in each job's status. [Decide] is a
// pure function from the whole cluster to those grants. [Granted] makes a job follow
// its own. [AsSharePods] runs a job on fractions of GPUs.
package queue

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

// The reasons why a job waits.
const (
	// ReasonQueued is a job that waits for room, or for its turn.
	ReasonQueued = "Queued"
	// ReasonTooLarge is a job that would not fit an empty cluster. It holds up nobody.
	ReasonTooLarge = "TooLarge"
)

// Options are the queue's settings. The zero value has the defaults.
type Options struct {
	// StarveAfter is how long a job waits before nothing may overtake it and running
	// jobs shrink for it. The default is 30 s.
	StarveAfter time.Duration
	// GrowAfter is how long no grant must have changed before jobs grow. The default is 60 s.
	GrowAfter time.Duration
	// UrgentPriority is the lowest priority at which an unplaced pod comes before
	// any job. The default is 1.
	UrgentPriority int32
}

// Snapshot is a cluster at one time. The order of its lists does not matter.
type Snapshot struct {
	Now   time.Time
	Nodes []*corev1.Node
	// Pods and SharePods are all that there are, whoever owns them.
	Pods      []*corev1.Pod
	SharePods []*unstructured.Unstructured
	// Jobs are as they are described before [Granted].
	Jobs []jobs.Job
}

// Plan is what the queue wants done. Carry it out in order and stop at the first error:
// no part of it overcommits a node without the rest.
type Plan struct {
	// Decisions has one for each job that the queue manages.
	Decisions []Decision
	// Update places urgent SharePods.
	Update []jobs.Update
	// RequeueAfter is the time until a job starves or may grow, or zero for neither.
	RequeueAfter time.Duration
}

// Decision is what belongs in one job's status.
type Decision struct {
	// Owner is the job.
	Owner jobs.Owner
	// Grant is nil for a job that has no place in the queue.
	Grant *status.Grant
	// Changed is set if it must be written, locked on the job's resourceVersion.
	Changed bool
}

// Decide says which replicas of which jobs may run, and where. It keeps no memory:
// all that it needs from earlier decisions is in the jobs' grants.
func Decide(snapshot Snapshot, opts Options) Plan {
	opts.StarveAfter = cmp.Or(opts.StarveAfter, 30*time.Second)
	opts.GrowAfter = cmp.Or(opts.GrowAfter, time.Minute)
	opts.UrgentPriority = cmp.Or(opts.UrgentPriority, 1)
	p := &pass{opts: opts, now: snapshot.Now, stamp: metav1.NewTime(snapshot.Now.Truncate(time.Second))}

	p.enter(snapshot.Jobs)
	p.survey(snapshot)
	p.repair()
	p.serveUrgent()
	p.admit()
	p.grow()

	slices.SortStableFunc(p.entries, func(a, b *entry) int { return cmp.Compare(a.writeOrder(), b.writeOrder()) })
	for _, e := range p.entries {
		grant := e.grant(p)
		p.plan.Decisions = append(p.plan.Decisions, Decision{e.job.Owner, grant, !sameGrant(grant, e.job.Status.Grant)})
	}
	return p.plan
}

// A pass is one call of Decide at work.
type pass struct {
	opts  Options
	now   time.Time
	stamp metav1.Time
	plan  Plan

	// entries are in the queue's order.
	entries []*entry
	urgent  []*tenant
	*layout
	// free is the room that there is, soon adds what leaving pods hold, and empty
	// what all pods hold but those that belong to their node.
	free, soon, empty *room
	// blocker says what nothing may overtake, if anything.
	blocker string
}

func (p *pass) wakeAt(t time.Time) {
	if wait := t.Sub(p.now); wait > 0 && (p.plan.RequeueAfter == 0 || wait < p.plan.RequeueAfter) {
		p.plan.RequeueAfter = wait
	}
}

func sameGrant(a, b *status.Grant) bool {
	if a == nil || b == nil {
		return a == b
	}
	x, y := *a, *b
	x.Placements, y.Placements = nil, nil
	return slices.Equal(a.Placements, b.Placements) && equality.Semantic.DeepEqual(x, y)
}
