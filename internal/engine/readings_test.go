package engine_test

import (
	"testing"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

func TestALargeJobsChildIsReadAgainOnlyIfItOrTheJobChanges(t *testing.T) {
	const workers = 200
	b := newBench(workers)
	for index := range int32(workers) {
		b.cache = append(b.cache, b.pod(index).Ready().Pod)
	}
	reads := 0
	kind := b.job.ChildKind()
	read := kind.Read
	kind.Read = func(job jobs.Job, object jobs.Object) jobs.Child {
		reads++
		return read(job, object)
	}
	b.job.RunAs = &kind
	readsOfAPass := func() int {
		reads = 0
		b.pass(t)
		return reads
	}
	b.pass(t)
	b.pass(t)

	if got := readsOfAPass(); got != 0 || !b.job.Status.Is(status.Running) {
		t.Errorf("a settled job's pass reads %d, in the state %s", got, b.job.Status.State())
	}
	b.job.Owner.Generation++
	if got := readsOfAPass(); got != workers {
		t.Errorf("a pass after an edit reads %d", got)
	}
	b.pass(t)
	b.cache[7] = b.pod(7).Pod
	if got := readsOfAPass(); got != 1 || b.job.Status.Is(status.Running) {
		t.Errorf("a pass after one pod's change reads %d, and leaves the state %s", got, b.job.Status.State())
	}
}
