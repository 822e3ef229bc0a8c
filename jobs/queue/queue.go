// Package queue admits, places and resizes jobs across a cluster.
//
// Jobs wait until they fit whole, and run on as few nodes as will hold them. A [Policy] says
// whose turn it is, and which jobs shrink and grow.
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
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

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

// Policy is a way to share the cluster.
type Policy string

const (
	// FirstCome admits jobs in their order of arrival, shrinks them for one that has waited too
	// long, and grows them evenly into idle room. It is DRAGON's (Lin, Yeh and Chou, CLOSER 2019).
	FirstCome Policy = "FirstCome"
	// ShortestFirst goes by priority, and then gives room where it most shortens the mean time to
	// completion. It preempts the jobs that allow that, and learns from their reported progress.
	ShortestFirst Policy = "ShortestFirst"
)

// Options are the queue's settings. The zero value has the defaults.
type Options struct {
	// StarveAfter, if set, is how long a job waits before nothing may overtake it and running jobs
	// shrink for it. That can idle the cluster for as long as the longest job in its way runs.
	//
	// By default, jobs shrink for it after 30 s, and under ShortestFirst after 6 hours. Room is kept
	// idle for it only while it has waited much longer than the jobs in its way have run.
	StarveAfter time.Duration
	// GrowAfter is how long no grant must have changed before jobs grow. Under ShortestFirst
	// only the job's own grant counts. The default is 60 s.
	GrowAfter time.Duration
	// UrgentPriority is the lowest priority at which an unplaced pod comes before
	// any job. The default is 1.
	UrgentPriority int32
	// Policy is FirstCome unless it is exactly ShortestFirst. driver.NewQueue refuses an unknown one.
	Policy Policy
	// ResizeCost is how long a job does no work after it starts or changes its size. Only
	// ShortestFirst weighs it. The default is 30 s.
	ResizeCost time.Duration
}

func (o Options) withDefaults() Options {
	if o.Policy == ShortestFirst {
		o.StarveAfter = cmp.Or(o.StarveAfter, 6*time.Hour)
	}
	o.StarveAfter = cmp.Or(o.StarveAfter, 30*time.Second)
	o.GrowAfter = cmp.Or(o.GrowAfter, time.Minute)
	o.UrgentPriority = cmp.Or(o.UrgentPriority, 1)
	o.ResizeCost = cmp.Or(o.ResizeCost, 30*time.Second)
	return o
}

// Snapshot is a cluster at one time. The order of its lists does not matter.
type Snapshot struct {
	Now   time.Time
	Nodes []*corev1.Node
	// Pods and SharePods are all that there are, whoever owns them. Those that have ended may be left out.
	Pods      []*corev1.Pod
	SharePods []*unstructured.Unstructured
	// Jobs are as they are described before [Granted]. One that has [Settled] may be left out. A job's
	// grant, or its lack of one, stays as it is until its Status.ObservedGeneration is its generation.
	// A job that is stalled with an invalid spec keeps only the room that its pods have.
	Jobs []jobs.Job
	// Samples has, by a job's UID and then by role, a pod as the API server would admit it, with a
	// LimitRange's defaults and a webhook's tolerations. A job that it lacks is judged by [jobs.SamplePods].
	Samples map[types.UID]map[string]*corev1.Pod
	// Priorities is the value of each priority class, and the default under the empty name.
	// Only ShortestFirst needs it. A class that it lacks counts as 0.
	Priorities map[string]int32
	// Quotas are the ResourceQuotas of the jobs' namespaces. A job gets no room that its pods could not use.
	// Their limits are read from spec.hard.
	Quotas []*corev1.ResourceQuota
	// Refused has the jobs whose sample the API server has refused. They get only free room: no running job
	// shrinks or stops for them.
	Refused sets.Set[types.UID]
	// RefusedClass has the jobs whose sample is refused with the priority class of their scheduling policy,
	// which then does not count.
	RefusedClass sets.Set[types.UID]
}

// Plan is what the queue wants done. Carry it out in order and stop at the first error:
// no part of it overcommits a node without the rest. To go on without a job whose status cannot
// be written, give it a field.InternalError in its Errors and decide again. Its grant then stays as it is.
type Plan struct {
	// Decisions has one for each job that the queue manages.
	Decisions []Decision
	// Update places urgent SharePods.
	Update []jobs.Update
	// RequeueAfter is the time until the same cluster could get another plan, or zero for never.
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
// all that it needs from earlier decisions is in the jobs' grants. So store each grant that has
// changed, and decide again: room that one call takes from a job, a later one gives out.
func Decide(snapshot Snapshot, opts Options) Plan {
	c := clusterOf(snapshot, opts.withDefaults().UrgentPriority)
	if opts.Policy == ShortestFirst {
		return decideShortestFirst(c, snapshot, opts)
	}
	return decideFirstCome(c, snapshot, opts)
}

// Settled reports whether a job has no more bearing on any decision: it has given up its place, and
// has had no pod for as long as other jobs wait before they grow.
func Settled(s status.Job, opts Options, now time.Time) bool {
	if !s.Finished() || s.Total().Active > 0 {
		return false
	}
	grant := s.Grant
	return grant == nil || (grant.FinishTime != nil && (grant.ChangeTime == nil || now.Sub(grant.ChangeTime.Time) >= opts.withDefaults().GrowAfter))
}

// sameGrant overlooks Requested, which is written only along with something else. So an
// upgrade writes no grant, and neither does every pass under a CRD that lacks the field.
func sameGrant(a, b *status.Grant) bool {
	if a == nil || b == nil {
		return a == b
	}
	x, y := *a, *b
	x.Placements, y.Placements = nil, nil
	x.Requested, y.Requested = nil, nil
	return slices.Equal(a.Placements, b.Placements) && equality.Semantic.DeepEqual(x, y)
}
