// Package jobstest tests jobs without a cluster.
//
// [Play] takes a job through a few steps in memory, on a virtual clock, running the
// code that package driver runs:
//
//	jobstest.Play(t, job, jobstest.Exit("worker-1", 137), jobstest.Want(status.Restarting))
//
// [Stress] does the same under crashes, stale caches and failing calls. [NewJob] and
// [NewPod] build inputs for single functions, and a [Cluster] holds many jobs at once.
package jobstest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobkit/jobkit/internal/engine"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/queue"
	"github.com/jobkit/jobkit/jobs/supervisor"
)

// Options configure a Cluster. The zero value is a cluster with room for anything.
type Options struct {
	// Queue, if set, has package queue place every job on Nodes.
	Queue *queue.Options
	// Nodes are the nodes that exist. Any other is dead. A pod gets the first that its affinity
	// likes best. With none, each pod gets a node of its own, named node-1, node-2 and so on,
	// which is alive until [PowerOff].
	Nodes []*corev1.Node
	// Priorities is the value of each priority class.
	Priorities map[string]int32
	// Report writes the status of a child's pod into a copy of the child. Only a
	// [jobs.ChildKind] of your own needs it.
	Report func(child jobs.Object, pod corev1.PodStatus)
}

// A Cluster is an API server, a controller and kubelets in memory. Its pods do
// nothing until a [Step] has them. It is not safe for concurrent use.
type Cluster struct {
	opts      Options
	clock     virtualClock
	engine    *engine.Engine
	hub       *supervisor.Hub
	runs      []*Run
	objects   map[key]*record
	placement placement
	// revision numbers every write, as etcd does.
	revision int64
	// writes counts the controller's calls that could change something.
	writes int

	queueDue     bool
	queueWakesAt time.Time
	// holding is set while steps are taken together, unseen by the controller.
	holding bool

	timeline Timeline
	// silent spares a Stress run the timeline, until it is known to fail.
	silent bool
	// violation is the first broken invariant.
	violation error
	// stressed is set throughout a Stress run.
	stressed bool
	// chaos is nil unless faults are being injected.
	chaos *chaos
}

// Epoch is when every Cluster's clock starts.
func Epoch() time.Time { return time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC) }

type virtualClock struct{ now time.Time }

func (c *virtualClock) Now() time.Time                  { return c.now }
func (c *virtualClock) Since(t time.Time) time.Duration { return c.now.Sub(t) }

// NewCluster returns an empty Cluster.
func NewCluster(opts Options) *Cluster {
	c := &Cluster{opts: opts, clock: virtualClock{Epoch()}, objects: map[key]*record{}}
	c.startController(0)
	return c
}

func (c *Cluster) startController(holdBack time.Duration) {
	seed := [32]byte{byte(c.revision), byte(c.revision >> 8)}
	c.hub = supervisor.NewHub(&c.clock)
	c.engine = engine.New(engine.Options{Clock: &c.clock, Random: rand.NewChaCha8(seed), HoldBack: holdBack, Hub: c.hub, Wake: c.wake})
}

func (c *Cluster) wake(owner jobs.Owner) {
	for _, run := range c.runs {
		run.due = run.due || run.job.Owner.UID == owner.UID
	}
}

// Now is the time on the cluster's clock.
func (c *Cluster) Now() time.Time { return c.clock.now }

// Timeline is all that has happened.
func (c *Cluster) Timeline() Timeline { return slices.Clone(c.timeline) }

// Submit stores a job, which the controller sees at the next [Run.Do] or
// [Cluster.Wait]. It gets a new UID, as from an API server. Whatever else its Owner lacks is
// made up; the name is then "j". A name that is taken makes both of those calls fail.
func (c *Cluster) Submit(job jobs.Job) *Run {
	owner, made := &job.Owner, Owner()
	owner.Kind, owner.Name = cmp.Or(owner.Kind, made.Kind), cmp.Or(owner.Name, made.Name)
	owner.Namespace, owner.Generation = cmp.Or(owner.Namespace, made.Namespace), max(owner.Generation, 1)
	for _, other := range c.runs {
		if has := other.job.Owner; !other.gone && has.Kind == owner.Kind && has.Namespace == owner.Namespace && has.Name == owner.Name {
			c.violate("two jobs are named %q: give each its own Owner.Name", owner.Name)
		}
	}
	owner.UID = c.newUID()
	owner.Created = c.clock.now.Add(time.Duration(len(c.runs))) // keeps the order of submission
	run := &Run{cluster: c, records: map[jobs.Ref]*record{}, drafts: map[string]*corev1.Pod{}}
	first := &version{job: job}
	if b := bindingOf(job); b != nil {
		first = run.bind(b, job.Owner)
	}
	c.runs = append(c.runs, run)
	run.publish(first)
	c.inheritRetained(run)
	return run
}

func (c *Cluster) newUID() types.UID {
	c.revision++
	return types.UID(fmt.Sprint("uid-", c.revision))
}

// Wait lets time pass, with the controller waking whenever it has asked to.
func (c *Cluster) Wait(d time.Duration) error {
	end := c.clock.now.Add(d)
	for !c.holding {
		if err := c.settle(); err != nil {
			return err
		}
		next := c.queueWakesAt
		for _, run := range c.runs {
			if next.IsZero() || (!run.wakesAt.IsZero() && run.wakesAt.Before(next)) {
				next = run.wakesAt
			}
		}
		if next.IsZero() || next.After(end) {
			break
		}
		c.clock.now = next
	}
	if end.After(c.clock.now) {
		c.clock.now = end
	}
	return nil
}

// settle runs the controller, and ends the children that it deletes, until nothing is left to do.
func (c *Cluster) settle() error {
	if c.holding {
		return nil
	}
	const rounds = 2000 // the largest job takes 200 to create, and as many to delete
	for range rounds {
		busy, err := c.round()
		if err = cmp.Or(c.violation, err); err != nil || (!busy && !c.endPods()) {
			return err
		}
	}
	return errors.New("the controller does not come to rest")
}

// round gives a pass to everything that is due one.
func (c *Cluster) round() (busy bool, err error) {
	due := func(at time.Time) bool { return !at.IsZero() && !at.After(c.clock.now) }
	for _, run := range c.runs {
		busy = c.superviseAll(run) || busy
		if run.due || due(run.wakesAt) {
			busy, err = true, cmp.Or(err, c.reconcile(run, run.version))
		}
	}
	if c.opts.Queue != nil && !busy && (c.queueDue || due(c.queueWakesAt)) {
		return true, c.runQueue()
	}
	return busy, err
}

// reconcile makes one pass over a version of a job.
func (c *Cluster) reconcile(run *Run, seen *version) error {
	run.due, run.wakesAt = false, time.Time{}
	if seen.gone {
		return nil
	}
	var s engine.Store = &store{Cluster: c, run: run, seen: seen}
	if c.chaos != nil && c.chaos.sabotage != nil {
		var done func()
		s, done = c.chaos.sabotage(s)
		defer done()
	}
	wait, err := c.engine.Reconcile(context.Background(), s, run.describe(seen.job))
	if wait > time.Millisecond {
		run.wakesAt = c.clock.now.Add(wait)
	} else if wait > 0 {
		run.due = true
	}
	// A millisecond means at once. Anything less is a timer, which would never end if time stood still.
	if wait > 0 && wait < time.Millisecond {
		c.clock.now = c.clock.now.Add(wait)
	}
	return err
}
