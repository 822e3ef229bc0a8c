package queue

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/queue/internal/packing"
)

// A cluster is a working copy of a snapshot, which one policy changes and then turns into a plan.
// Its parts know nothing of each other, nor of any policy.
type cluster struct {
	*clock
	*capacity
	schedulers
	// entries are in their order of arrival.
	entries []*entry
	// urgent are the unplaced pods that come before any job, most urgent first.
	urgent []*tenant
}

// A clock is the time of a decision, and of the next one that is due.
type clock struct {
	now time.Time
	// stamp is now as a status holds it.
	stamp metav1.Time
	// wait is the time until the same cluster could get another plan, or zero for never.
	wait time.Duration
}

func (c *clock) wakeAt(t time.Time) { c.wait = limits.Sooner(c.wait, t.Sub(c.now)) }

// capacity is the room on the nodes and in the quotas. Its methods give some to one job, or take it back.
type capacity struct {
	*packing.Layout
	// free is the room that there is, soon adds what leaving pods hold, and empty
	// what all pods hold but those that belong to their node.
	free, soon, empty *packing.Room
	// closedFor says, for each node that is closed in free and soon, what it is kept for.
	closedFor map[int32]string
	// open is empty without the closed nodes, or nil if that is still to be worked out.
	open *packing.Room
	// quotas are by namespace.
	quotas map[string][]*quota
	// freesRoom is set if some room can be granted as soon as this decision has been stored.
	freesRoom bool
}

// schedulers has the name of each scheduler that has placed some pod.
type schedulers struct{ names sets.Set[string] }

// clusterOf unpacks the jobs' grants, and works out what room is free.
func clusterOf(snapshot Snapshot, urgentPriority int32) *cluster {
	c := &cluster{clock: &clock{now: snapshot.Now, stamp: metav1.NewTime(snapshot.Now.Truncate(time.Second))}, capacity: &capacity{}}
	c.entries = entriesOf(snapshot, c.stamp)
	c.survey(snapshot, urgentPriority)
	return c
}

// honourClaims does what comes before any policy: it mends the grants of the jobs that run, and
// serves the urgent pods. It returns the updates that place urgent SharePods.
func (c *cluster) honourClaims(quotas []*corev1.ResourceQuota) []jobs.Update {
	c.repair()
	c.loadQuotas(quotas)
	return c.serveUrgent()
}

// plan packs each job's grant.
func (c *cluster) plan(updates []jobs.Update) Plan {
	plan := Plan{Update: updates}
	slices.SortStableFunc(c.entries, func(a, b *entry) int { return cmp.Compare(a.writeOrder(), b.writeOrder()) })
	for _, e := range c.entries {
		grant := e.grant(c)
		plan.Decisions = append(plan.Decisions, Decision{e.job.Owner, grant, !sameGrant(grant, e.job.Status.Grant)})
	}
	if c.freesRoom {
		c.wakeAt(c.now.Add(time.Second))
	}
	plan.RequeueAfter = c.wait
	return plan
}
