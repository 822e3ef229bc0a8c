package jobstest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jobkit/jobkit/internal/protocol"
)

// Raise has a child's rank raise an exception, such as "ValueError: a bad sample". Its program has not exited yet,
// as when it lingers in a finally block: follow this with [Exit]. Each child has one rank, and those are numbered
// from 0 through the job's roles. The step takes a microsecond, so that whatever follows comes after it.
func Raise(child, exception string) Step {
	return onProcess(child, "an exception in", func(c *Cluster, r *record) {
		r.process.beginToFail(exception, cmp.Or(protocol.SymptomIn(exception), protocol.OwnError), c.clock.now)
		r.suffer()
		c.clock.now = c.clock.now.Add(time.Microsecond)
	})
}

// LosePeer has the ranks of some children exit with 1, and with the error of a peer that has gone.
func LosePeer(children ...string) Step {
	if len(children) == 0 {
		return func(*Run) error { return errors.New("LosePeer needs the names of children") }
	}
	var steps []Step
	for _, child := range children {
		steps = append(steps, onProcess(child, "the loss of a peer in", func(c *Cluster, r *record) {
			r.process.beginToFail("RuntimeError: Connection closed by peer", protocol.LostPeer, c.clock.now)
			c.exit(r, "", 1, reasonOf(1))
		}))
	}
	return Together(steps...)
}

// Stuck is a [Hang] in which all other ranks wait for this child's.
func Stuck(child string) Step {
	return Together(onProcess(child, "a stuck rank in", func(_ *Cluster, r *record) { r.process.stuck = true }), Hang())
}

// KillSupervisor kills every process of a child's container, as the kernel does for memory under cgroup v2. The
// kubelet has yet to notice: follow this with [OutOfMemory], which alone is a kill of one process, as under cgroup v1.
func KillSupervisor(child string) Step {
	return onProcess(child, "a kill of the supervisor of", func(c *Cluster, r *record) {
		ended, end := context.WithCancel(context.Background())
		end()
		c.post(ended, r)
		r.process.exited = true
		r.suffer()
		c.clock.now = c.clock.now.Add(time.Microsecond)
	})
}

// WantCulprit checks that the latest incident names a child, or with no name, that its culprit is not known.
func WantCulprit(child string) Step {
	return func(run *Run) error {
		incidents := run.job.Status.Incidents
		if len(incidents) == 0 {
			return errors.New("want a culprit, but there has been no incident")
		}
		if got := run.short(incidents[len(incidents)-1].Replica); got != child {
			return fmt.Errorf("want the culprit %q, got %q", child, got)
		}
		return nil
	}
}
