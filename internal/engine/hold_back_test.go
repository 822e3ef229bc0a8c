package engine_test

import (
	"testing"
	"time"

	"golang.org/x/time/rate"

	"github.com/jobkit/jobkit/internal/engine"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

// slowStart is a job of 500 workers, none of which is ready.
func slowStart(t *testing.T) *bench {
	t.Helper()
	b := newBench(500)
	b.pass(t)
	for index := range int32(500) {
		b.cache = append(b.cache, b.pod(index).Pod)
	}
	b.clock.Step(b.pass(t))
	b.pass(t)
	return b
}

func TestReplicasThatStartOneByOneCostFewWrites(t *testing.T) {
	b := slowStart(t)
	before := b.statusWrites
	for index := range int32(500) {
		b.clock.Step(200 * time.Millisecond)
		b.cache[index] = b.pod(index).Ready().Pod
		b.pass(t)
	}
	// The counts are at most 10 s old, and the last replica is not kept waiting.
	if writes := b.statusWrites - before; writes < 9 || writes > 11 || !b.job.Status.Is(status.Running) {
		t.Errorf("%d writes in 100 s, and the conditions are %v", writes, b.job.Status.Conditions)
	}
}

func TestCountsAreWrittenSoonOnceTheyStandStill(t *testing.T) {
	b := slowStart(t)
	b.cache[0] = b.pod(0).Ready().Pod
	wait := b.pass(t)
	b.clock.Step(wait)
	b.pass(t)
	if ready := b.job.Status.Total().Ready; ready != 1 || wait != 2*time.Second {
		t.Errorf("after %v the status has %d ready", wait, ready)
	}
}

func rationed(workers int32) *bench {
	b := newBench(workers)
	b.Engine = engine.New(engine.Options{Clock: b.clock, Parallel: true, HoldBack: time.Second, Routine: rate.NewLimiter(0, 0)})
	return b
}

func TestCountsWaitForTheirRationButNotForEver(t *testing.T) {
	b := rationed(2)
	b.pass(t)
	b.cache = []jobs.Object{b.pod(0).Pod, b.pod(1).Pod}
	began := b.clock.Now()
	for wait := b.pass(t); b.job.Status.Total().Active == 0; wait = b.pass(t) {
		b.clock.Step(wait)
	}
	if waited := b.clock.Since(began); waited != 10*time.Second {
		t.Errorf("the counts were written after %v", waited)
	}
}

func TestWithNoRationOnlyRoutineEventsAreLeftOut(t *testing.T) {
	b := rationed(1)
	b.pass(t)
	b.cache = []jobs.Object{b.pod(0).Ready().Pod}
	b.pass(t)
	if !b.job.Status.Is(status.Running) || b.events != 0 || b.transitions != 2 {
		t.Errorf("%d events and %d transitions, in the state %s", b.events, b.transitions, b.job.Status.State())
	}
	b.cache = []jobs.Object{b.pod(0).Exited(0, b.clock.Now()).Pod}
	b.pass(t)
	if !b.job.Status.Is(status.Succeeded) || b.events != 1 {
		t.Errorf("%d events, in the state %s", b.events, b.job.Status.State())
	}
}
