package engine_test

import (
	"testing"
	"time"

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
