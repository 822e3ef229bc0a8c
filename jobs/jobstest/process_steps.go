package jobstest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jobkit/jobkit/internal/protocol"
)

var errUnsupervised = errors.New("no program runs under the supervisor: give the containers a command, set OnFailure or ProgressDeadlineSeconds, and start the children")

// Hang has all of a job's running programs stop printing, as they do when one rank is stuck in a
// collective. Until then, and after a restart, each prints all the time, and matches any ProgressPattern.
func Hang() Step {
	return func(run *Run) error {
		err := errUnsupervised
		for _, r := range run.children() {
			if p := r.process; r.isAlive() && p.state == protocol.Running {
				err = nil
				if p.quiet.IsZero() {
					p.quiet = run.cluster.clock.now
				}
				r.suffer()
			}
		}
		if err == nil {
			run.cluster.note(run, "the programs hang")
		}
		return err
	}
}

// Progress has a child's program report its step, and its total unless that is 0. From then on,
// in that attempt, only a new step is progress, unless the job has a ProgressPattern.
func Progress(child string, step, total int64) Step {
	return onProcess(child, fmt.Sprintf("step %d in", step), func(c *Cluster, r *record) {
		p := r.process
		if p.step != step || p.stepped.IsZero() {
			p.stepped = c.clock.now
		}
		p.firstStepped = cmp.Or(p.firstStepped, p.stepped)
		p.step = step
		p.total = total
		for _, peer := range r.run.children() {
			peer.suffer() // any may be named if no further step follows
		}
	})
}

// Unkillable has a child's processes outlast any restart in place, as one stuck in a driver does.
func Unkillable(child string) Step {
	return onProcess(child, "an unkillable process in", func(_ *Cluster, r *record) { r.process.unkillable = true })
}

// Silence cuts a child's supervisor off, as the death of its node does before Kubernetes has noticed.
// It takes a microsecond, so that whatever follows comes after that supervisor's last report.
func Silence(child string) Step {
	silence := onChild(child, "silence from", func(c *Cluster, r *record) {
		r.process.silent = true
		c.clock.now = c.clock.now.Add(time.Microsecond)
	})
	return func(run *Run) error {
		if r, err := run.child(child); err == nil && r.process == nil {
			return fmt.Errorf("%s: %w", child, errUnsupervised)
		}
		return silence(run)
	}
}

func onProcess(child, verb string, happen func(*Cluster, *record)) Step {
	return func(run *Run) error {
		if r, err := run.child(child); err == nil && (!r.isAlive() || r.process.state != protocol.Running) {
			return fmt.Errorf("%s: %w", child, errUnsupervised)
		}
		return onChild(child, verb, happen)(run)
	}
}

// WantKept checks that exactly these children have been restarted in place since they were made.
func WantKept(children ...string) Step {
	return func(run *Run) error {
		var kept []string
		for _, r := range run.children() {
			if r.relabelled {
				kept = append(kept, run.short(r.object.GetName()))
			}
		}
		if !slices.Equal(slices.Sorted(slices.Values(kept)), slices.Sorted(slices.Values(children))) {
			return fmt.Errorf("want %q restarted in place, but that is so of %q", children, kept)
		}
		return nil
	}
}
