package jobstest

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobkit/jobkit/internal/engine"
	"github.com/jobkit/jobkit/internal/guard"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/queue"
	"github.com/jobkit/jobkit/status"
)

// StressOptions configure [Stress].
type StressOptions struct {
	// Cluster configures the cluster of each run.
	Cluster Options
	// FirstSeed and Seeds choose the runs. The default is 100 from seed 0.
	FirstSeed, Seeds uint64
	// Shared names variables of your own on which a job's running pods must agree, as they
	// must on PyTorch's and TensorFlow's addresses.
	Shared []string

	sabotage func(engine.Store) (engine.Store, func())
}

// Stress runs valid jobs of distinct names together, once for each seed. It crashes
// the controller between calls, lags and rewinds each cache, and fails calls that
// did or did not land. Meanwhile children fail, are preempted and vanish, strangers
// take their names, and the specs are edited, validly or not. Calls are forbidden, plugins
// fail and panic, objects lose their labels and owners, and finished children are collected.
// Supervised programs hang, will not die, and report late, and their nodes get the taint jobstest/broken.
//
// Every write must pass the checks of [Run.Do], and leave other owners' objects alone.
// A new pod must agree with its peers, and a suspension or a deadline must take effect.
// Once the faults stop, each job must run or finish, and a further pass must write
// nothing. A failure or a panic has its seed and the shortest timeline that was found for it.
func Stress(t T, opts StressOptions, all ...jobs.Job) {
	t.Helper()
	if err := cmp.Or(checkJobs(opts.Cluster, all), checkShared(opts, all)); err != nil {
		t.Fatalf("%v", err)
		return
	}
	for n := range cmp.Or(opts.Seeds, 100) {
		seed := opts.FirstSeed + n
		events := eventsOf(seed)
		if _, err := play(opts, all, events, true); err != nil {
			events = shrink(events, func(events []event) bool {
				_, err := play(opts, all, events, true)
				return err != nil
			})
			timeline, err := play(opts, all, events, false)
			t.Fatalf("seed %d: %v\n\n%s", seed, err, timeline)
			return
		}
	}
}

func checkJobs(opts Options, all []jobs.Job) error {
	if len(all) == 0 {
		return errors.New("there is nothing to stress: pass at least one job")
	}
	c := NewCluster(opts)
	for i, job := range all {
		if errs := jobs.Validate(c.Submit(job).job); len(errs) > 0 {
			return fmt.Errorf("job %d is invalid: %w", i, errs.ToAggregate())
		}
	}
	return c.violation
}

// checkShared refuses a variable that no pod gets, on which all would agree.
func checkShared(opts StressOptions, all []jobs.Job) error {
	unseen := sets.New(opts.Shared...)
	c := NewCluster(opts.Cluster)
	for _, job := range all {
		if unseen.Len() == 0 {
			break
		}
		run := c.Submit(job)
		if err := run.Do(startAll); err != nil {
			return err
		}
		for _, r := range run.children() {
			unseen = unseen.Difference(sets.KeySet(worldOf(run, r, opts.Shared)))
		}
	}
	if unseen.Len() > 0 {
		return fmt.Errorf("no pod of a running job has the Shared variables %q", sets.List(unseen))
	}
	return nil
}

// An event is one turn of a run. Its numbers choose among whatever exists at the
// time, so that any part of a list of events can be played.
type event struct{ what, a, b, c uint32 }

func eventsOf(seed uint64) []event {
	random := rand.New(rand.NewPCG(seed, 0)) //nolint:gosec // runs must repeat
	events := make([]event, 20+random.IntN(60))
	for i := range events {
		events[i] = event{random.Uint32(), random.Uint32(), random.Uint32(), random.Uint32()}
	}
	return events
}

// shrink drops runs of events, and then single ones, for as long as the failure remains.
func shrink(events []event, fails func([]event) bool) []event {
	for size := len(events) / 2; size > 0; {
		before := len(events)
		for i := 0; i+size <= len(events); {
			if fewer := slices.Concat(events[:i], events[i+size:]); fails(fewer) {
				events = fewer
			} else {
				i += size
			}
		}
		if len(events) == before {
			size /= 2
		}
	}
	return events
}

func play(opts StressOptions, all []jobs.Job, events []event, silent bool) (Timeline, error) {
	c := NewCluster(opts.Cluster)
	c.silent = silent
	c.stressed = true
	c.chaos = &chaos{cluster: c, sabotage: opts.sabotage, shared: slices.Concat(frameworkVariables, opts.Shared)}
	c.startController(time.Second)
	w := world{Cluster: c}
	err := guard.Call(func() error {
		for _, job := range all {
			w.specs = append(w.specs, c.Submit(job).job)
		}
		for _, e := range events {
			w.turn(e)
			if c.violation != nil {
				return c.violation
			}
		}
		return w.converge()
	})
	var panicked *guard.Panic
	if errors.As(err, &panicked) {
		err = fmt.Errorf("%w\n%s", err, panicked.Stack)
	}
	return c.timeline, err
}

// converge ends the faults, and checks that every job gets somewhere and then rests.
func (w *world) converge() error {
	w.note(nil, "the faults stop")
	w.chaos.catchUp()
	w.chaos = nil
	w.dismissStrangers()
	w.mendNodes()
	for i, run := range w.runs {
		w.mend(run)
		run.due = true
		if !run.gone {
			_ = editing("restored the spec", func(job *jobs.Job) { restore(job, w.specs[i]) })(run) // it fails only if the job is gone
		}
	}
	// This outlasts any backoff, and any write that the controller still awaits.
	const longestWait = 6 * time.Minute
	if err := w.Wait(longestWait); err != nil {
		return err
	}
	for _, step := range slices.Concat([]Step{startAll}, slices.Repeat([]Step{Finish()}, len(w.runs))) {
		for _, run := range w.runs {
			if err := cmp.Or(step(run), w.Wait(longestWait)); err != nil {
				return err
			}
		}
		if err := w.checkRest(); err != nil {
			return err
		}
	}
	return w.checkProgress()
}

func (w *world) checkRest() error {
	writes := w.writes
	for _, run := range w.runs {
		run.due = true
	}
	w.queueDue = true
	if err := w.settle(); err != nil || w.writes == writes {
		return err
	}
	return errors.New("a pass over a settled cluster wrote something")
}

// checkProgress lets a job be unfinished only if it can never finish, or is queued behind one such.
func (w *world) checkProgress() error {
	endless := slices.ContainsFunc(w.runs, func(run *Run) bool { return run.Status().Is(status.Running) })
	for _, run := range w.runs {
		s := run.Status()
		wait := s.Condition(status.Reconciling).Reason
		if !s.Finished() && !s.Is(status.Running) && wait != queue.ReasonTooLarge && (wait != queue.ReasonQueued || !endless) {
			return fmt.Errorf("%s is stuck at %s", run.job.Owner.Name, s.State())
		}
	}
	return nil
}

func restore(job *jobs.Job, spec jobs.Job) {
	job.Roles, job.Policy = slices.Clone(spec.Roles), spec.Policy
	job.Policy.Suspend = false
}
