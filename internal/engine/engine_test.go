package engine_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	clocktesting "k8s.io/utils/clock/testing"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/engine"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

// A bench is an engine with a store that counts calls, and whose cache the test fills.
type bench struct {
	engine.Store
	*engine.Engine
	clock   *clocktesting.FakeClock
	job     jobs.Job
	cache   []jobs.Object
	listErr error
	// refusal meets every create past the quota.
	refusal error
	// oldCRD drops the fields that the first release did not have.
	oldCRD bool
	faults []string

	quota, statusWrites, events, transitions int32
	creates                                  atomic.Int32
}

func newBench(workers int32) *bench {
	b := &bench{clock: clocktesting.NewFakeClock(jobstest.Epoch()), quota: 1 << 20}
	b.job = jobstest.NewJob(jobstest.Specs{"Worker": jobstest.Replicas(workers, "")}, jobs.RunPolicy{})
	b.job.NoDNS = true
	b.refusal = apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("exceeded quota"))
	b.Engine = engine.New(engine.Options{Clock: b.clock, Parallel: true, HoldBack: time.Second})
	return b
}

func (b *bench) List(_ context.Context, kind schema.GroupVersionKind, _ bool) ([]jobs.Object, error) {
	if kind.Kind == "Pod" {
		return b.cache, b.listErr
	}
	return nil, nil
}

func (b *bench) WriteStatus(_ context.Context, s status.Job) (status.Job, error) {
	b.statusWrites++
	s = *s.DeepCopy()
	for name, role := range s.ReplicaStatuses {
		if b.oldCRD {
			role.Streak = nil
		}
		s.ReplicaStatuses[name] = role
	}
	b.job.Status = s
	return s, nil
}

func (b *bench) Create(context.Context, jobs.Object) error {
	if b.creates.Add(1) > b.quota {
		return b.refusal
	}
	return nil
}

func (b *bench) Delete(context.Context, jobs.Deletion) error { return nil }

func (b *bench) Report(context.Context, jobs.Topology) {}

func (b *bench) HasOwnChanges() bool { return false }

func (b *bench) Entered(status.State) { b.transitions++ }

func (b *bench) Counted([]policy.Incident) {}

func (b *bench) Fault(_ context.Context, reason string, _ error) { b.faults = append(b.faults, reason) }

func (b *bench) Names(context.Context, schema.GroupVersionKind) (sets.Set[string], error) {
	return nil, nil
}

func (b *bench) Get(_ context.Context, ref jobs.Ref) (jobs.Object, error) {
	return nil, apierrors.NewNotFound(schema.GroupResource{}, ref.Name)
}

func (b *bench) Emit(jobs.Event) { b.events++ }

func (b *bench) pass(t *testing.T) time.Duration {
	t.Helper()
	wait, err := b.Reconcile(t.Context(), b, b.job)
	if err != nil {
		t.Fatal(err)
	}
	return wait
}

func (b *bench) pod(index int32) jobstest.PodBuilder { return jobstest.NewPod(b.job, "Worker", index) }

func TestBatchesGrowAndStopAfterAFewRefusals(t *testing.T) {
	b := newBench(400)
	b.quota = 4
	first := b.pass(t)
	if n, said := b.creates.Load(), b.job.Status.Condition(status.Reconciling).Message; n != 1+8 || !strings.Contains(said, "quota") {
		t.Errorf("%d creates, and status says %q", n, said)
	}
	if second := b.pass(t); b.creates.Load() != 9+1+2 || second != 2*first || b.events != 2 {
		t.Errorf("%d creates and %d events, with waits of %s and %s", b.creates.Load(), b.events, first, second)
	}
}

func TestAWriteInFlightIsNotRepeatedUntilItExpires(t *testing.T) {
	b := newBench(3)
	b.pass(t)
	wait := b.pass(t)
	if b.creates.Load() != 3 || b.statusWrites != 1 {
		t.Errorf("%d creates and %d status writes", b.creates.Load(), b.statusWrites)
	}
	b.clock.Step(wait)
	if b.pass(t); b.creates.Load() != 6 || b.statusWrites != 2 {
		t.Errorf("after %s: %d creates and %d status writes", wait, b.creates.Load(), b.statusWrites)
	}
}

func TestOnlyCountsAreHeldBack(t *testing.T) {
	b := newBench(2)
	b.pass(t)
	for _, step := range []struct {
		name   string
		after  time.Duration
		first  jobstest.PodBuilder
		second jobstest.PodBuilder
		writes int32
	}{
		{"pods appear", 0, b.pod(0), b.pod(1), 1},
		{"one is ready", 999 * time.Millisecond, b.pod(0).Ready(), b.pod(1), 1},
		{"a second has passed", time.Millisecond, b.pod(0).Ready(), b.pod(1), 2},
		{"an index finishes", 0, b.pod(0).Exited(0, jobstest.Epoch()), b.pod(1), 3},
		{"the job runs", 0, b.pod(0).Exited(0, jobstest.Epoch()), b.pod(1).Ready(), 4},
	} {
		b.clock.Step(step.after)
		b.cache = []jobs.Object{step.first.Pod, step.second.Pod}
		if b.pass(t); b.statusWrites != step.writes {
			t.Errorf("%s: %d writes, want %d", step.name, b.statusWrites, step.writes)
		}
	}
}

func TestAChangeThatCanBringATransitionIsNotPutOff(t *testing.T) {
	b := newBench(2)
	b.pass(t)
	for _, change := range []struct {
		name   string
		pod    jobstest.PodBuilder
		putOff bool
	}{
		{"a pod appears", b.pod(0), true}, {"it is ready", b.pod(0).Ready(), true}, {"the last is ready", b.pod(1).Ready(), false},
		{"one exits", b.pod(0).Exited(0, jobstest.Epoch()), false}, {"one is deleted", b.pod(0).Deleted(jobstest.Epoch()), false},
	} {
		if wait := b.Saw(b.job.Owner.UID, change.pod.Pod, false); (wait > 0) != change.putOff {
			t.Errorf("%s: put off by %s", change.name, wait)
		}
	}
}

func TestAKindThatIsInstalledDuringAPassIsLookedAtAgain(t *testing.T) {
	b := newBench(1)
	b.listErr = &meta.NoKindMatchError{}
	if wait := b.pass(t); b.creates.Load() != 1 || wait == 0 {
		t.Errorf("%d creates, and the next pass is in %s", b.creates.Load(), wait)
	}
}

func TestARefusalInALongPlanKeepsTheDeadlinesTimer(t *testing.T) {
	b := newBench(600)
	b.job.Policy.ActiveDeadlineSeconds = ptr.To[int64](60)
	b.quota, b.refusal = 0, apierrors.NewInvalid(schema.GroupKind{Kind: "Pod"}, "j-worker-0", nil)
	if wait := b.pass(t); wait != time.Minute {
		t.Errorf("the next pass is in %s", wait)
	}
}

func TestALongPlanGoesOnAtOncePastItsWritesInFlight(t *testing.T) {
	b := newBench(600)
	if first, second := b.pass(t), b.pass(t); first != time.Millisecond || second != 30*time.Second || b.creates.Load() != 600 {
		t.Errorf("the waits are %s and %s, after %d creates", first, second, b.creates.Load())
	}
}

func TestACRDWithoutTheRolesStreaksStallsNoJob(t *testing.T) {
	b := newBench(1)
	b.oldCRD = true
	b.cache = []jobs.Object{b.pod(0).Ready().Preempted(jobstest.Epoch()).Pod}
	b.pass(t)
	writes := b.statusWrites
	if b.pass(t); b.job.Status.Disruptions != 1 || b.job.Status.Is(status.Stalled) || b.statusWrites != writes {
		t.Errorf("after %d writes, got %+v", b.statusWrites, b.job.Status)
	}
}

func TestEachRefusalHasItsConditionAndWait(t *testing.T) {
	pods := schema.GroupResource{Resource: "pods"}
	for want, refusal := range map[string]error{
		"Stalled 10m0s":     apierrors.NewRequestEntityTooLargeError("too large"),
		"Stalled 250ms":     &meta.NoKindMatchError{},
		"Reconciling 250ms": apierrors.NewInternalError(errors.New("a webhook is down")),
		"error":             apierrors.NewServerTimeout(pods, "create", 1),
	} {
		b := newBench(1)
		b.quota, b.refusal = 0, refusal
		wait, err := b.Reconcile(t.Context(), b, b.job)
		got := "error"
		for _, state := range []status.State{status.Stalled, status.Reconciling} {
			if err == nil && b.job.Status.Condition(state).Reason == status.ReasonRefused {
				got = fmt.Sprint(state, " ", wait)
			}
		}
		if got != want {
			t.Errorf("%v gives %q, want %q", refusal, got, want)
		}
	}
}

func TestALongRunOfCreatesStopsSoonAfterItsFirstRefusals(t *testing.T) {
	b := newBench(450)
	b.quota = 200
	b.pass(t)
	// Each of the 64 open calls may meet the refusal, and so may the few that are handed out meanwhile.
	if n := b.creates.Load(); n <= 200 || n > 200+64+3 {
		t.Errorf("%d creates", n)
	}
}
