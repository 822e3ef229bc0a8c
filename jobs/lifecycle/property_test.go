package lifecycle_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	"pgregory.net/rapid"

	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

func drawSpec(t *rapid.T) lifecycle.Spec {
	spec := lifecycle.Spec{
		Roles: []lifecycle.Role{
			{Name: "a", Replicas: rapid.Int32Range(1, 2).Draw(t, "a")},
			{Name: "b", Replicas: rapid.Int32Range(1, 3).Draw(t, "b")},
		},
		OnFailure:      rapid.SampledFrom([]policy.Action{policy.RestartReplica, policy.RestartRole, policy.RestartJob}).Draw(t, "action"),
		RestartInPlace: rapid.Bool().Draw(t, "in place"),
	}
	if rapid.Bool().Draw(t, "ordered") {
		spec.StartOrder = []lifecycle.Dependency{{Role: "b", After: "a"}}
	}
	return spec
}

// A ledger keeps its own count of what has happened to a world.
type ledger struct {
	// incidents has, for each restart that must come, the role and attempt that it ends.
	incidents sets.Set[string]
	// attempts has the latest attempt that was seen to run at each index.
	attempts map[string]int32
}

// scopeOf names the replicas that restart together with one, in its attempt.
func scopeOf(w *world, r *lifecycle.Replica) string {
	unit := map[policy.Action]string{policy.RestartReplica: nameOf(r.Role, r.Index), policy.RestartRole: r.Role}[w.spec.OnFailure]
	return fmt.Sprint(unit, "@", r.Attempt)
}

// checkedStep takes a step, and holds it against a second one on the same replicas in another order.
func checkedStep(t *rapid.T, w *world) lifecycle.Output {
	w.supervise()
	given := slices.Clone(w.replicas)
	stored, _ := json.Marshal(w.state)
	out, err := lifecycle.Step(w.spec, w.state, given, w.now)
	if after, _ := json.Marshal(w.state); err != nil || !bytes.Equal(stored, after) || !reflect.DeepEqual(given, w.replicas) {
		t.Fatalf("the step has changed its input, or failed with %v", err)
	}
	other, _ := lifecycle.Step(w.spec, w.state, rapid.Permutation(given).Draw(t, "order"), w.now)
	if !reflect.DeepEqual(out.State, other.State) || describe(out) != describe(other) || len(out.Delete) != len(other.Delete) || len(out.Create) != len(other.Create) {
		t.Fatalf("the order matters: %s, or %s", describe(out), describe(other))
	}
	return out
}

func (l *ledger) check(t *rapid.T, w *world) {
	running := map[string]int32{}
	for i := range w.replicas {
		r := &w.replicas[i]
		name := nameOf(r.Role, r.Index)
		if w.find(name) != r || r.Attempt < l.attempts[name] {
			t.Fatalf("%s is a second replica of its index, or has gone back an attempt", r.ID)
		}
		l.attempts[name] = r.Attempt
		unit, _, _ := strings.Cut(scopeOf(w, r), "@")
		if stopped := r.Ended || (r.Process != nil && r.Process.Idle); stopped {
			continue
		}
		if attempt, runs := running[unit]; runs && attempt != r.Attempt {
			t.Fatalf("attempts %d and %d run together", attempt, r.Attempt)
		}
		running[unit] = r.Attempt
	}
}

func TestEachIncidentIsCountedOnceWhereverTheCallerCrashes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(drawSpec(t))
		l := ledger{incidents: sets.New[string](), attempts: map[string]int32{}}
		for range rapid.IntRange(10, 60).Draw(t, "turns") {
			w.now = w.now.Add(time.Second)
			switch rapid.SampledFrom([]string{"step", "step", "step", "kubelets", "kubelets", "exit", "preempt"}).Draw(t, "turn") {
			case "step":
				// The caller may die before it stores the state, or after any number of writes.
				if out, writes := checkedStep(t, w), rapid.IntRange(-1, 6).Draw(t, "writes"); writes >= 0 {
					w.store(out.State)
					w.act(out, writes)
				}
			case "kubelets":
				// A preempted replica is seen before it goes. One that the state has never seen cannot be counted.
				w.store(checkedStep(t, w).State)
				w.kubelets()
			case "exit":
				if r := drawReplica(t, w); w.exit(r, 1) {
					l.incidents.Insert(scopeOf(w, r))
				}
			case "preempt":
				if r := drawReplica(t, w); r != nil && !r.Deleting {
					l.incidents.Insert(scopeOf(w, r))
					w.disrupt(r, "PreemptionByScheduler")
				}
			}
			l.check(t, w)
		}

		for range 6 {
			w.settle(t)
			w.kubelets()
			w.now = w.now.Add(5 * time.Minute)
		}
		if counted := int(w.state.Failures + w.state.Disruptions); counted != l.incidents.Len() || w.state.Phase != status.Running {
			t.Fatalf("%d incidents were counted of %v, and the job is %s", counted, sets.List(l.incidents), w.state.Phase)
		}
	})
}

func drawReplica(t *rapid.T, w *world) *lifecycle.Replica {
	if len(w.replicas) == 0 {
		return nil
	}
	return &w.replicas[rapid.IntRange(0, len(w.replicas)-1).Draw(t, "replica")]
}

func TestNoStateOrReplicaIsAPanic(t *testing.T) {
	indexes := rapid.SampledFrom([]status.Indexes{"", "0", "0-2", "1,7", "3-1", "-1", "x", "99999", "100000"})
	rapid.Check(t, func(t *rapid.T) {
		spec := drawSpec(t)
		spec.Suspend = rapid.Bool().Draw(t, "suspend")
		spec.Doubts = rapid.Make[lifecycle.Doubts]().Draw(t, "doubts")
		state := lifecycle.State{
			Phase:    rapid.SampledFrom([]status.State{"", "Odd", status.Running, status.Suspended, status.Failed}).Draw(t, "phase"),
			Restarts: rapid.Int32Range(-1, 2).Draw(t, "restarts"),
			InPlace:  &status.InPlace{Kept: map[string]status.Indexes{"a": indexes.Draw(t, "kept")}},
			Roles: map[string]status.Replicas{rapid.SampledFrom([]string{"a", "A", "gone"}).Draw(t, "role"): {
				CreatedIndexes: indexes.Draw(t, "created"),
				Retired:        []status.Retired{{Count: rapid.Int32Range(0, 2).Draw(t, "count"), Indexes: indexes.Draw(t, "retired")}},
			}},
		}
		replicas := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) lifecycle.Replica {
			return lifecycle.Replica{
				Role:    rapid.SampledFrom([]string{"a", "B", "", "gone"}).Draw(t, "role"),
				Index:   rapid.SampledFrom([]int32{-1, 0, 1, 7, math.MaxInt32}).Draw(t, "index"),
				Attempt: rapid.SampledFrom([]int32{-1, 0, 1, math.MaxInt32}).Draw(t, "attempt"),
				Damaged: rapid.Bool().Draw(t, "damaged"),
				Process: rapid.SampledFrom([]*lifecycle.Process{nil, {}, {Result: &pods.Result{Outcome: pods.Failure}}}).Draw(t, "process"),
				Reading: pods.Reading{Result: rapid.SampledFrom([]*pods.Result{nil, {}, {Outcome: pods.Failure}}).Draw(t, "result")},
			}
		}), 0, 4).Draw(t, "replicas")
		lifecycle.Orders(state, replicas)
		out, err := lifecycle.Step(spec, state, replicas, epoch)
		if err != nil && (!reflect.DeepEqual(out.State, state) || len(out.Create) > 0) {
			t.Fatalf("got %v with %+v", err, out)
		}
	})
}

func TestAMistakeInTheSpecIsNamed(t *testing.T) {
	two := []lifecycle.Role{{Name: "a", Replicas: 1}, {Name: "b", Replicas: 1}}
	for want, spec := range map[string]lifecycle.Spec{
		"no Roles: add":                         {},
		"Roles[1].Name":                         {Roles: []lifecycle.Role{{Name: "a"}, {Name: "A"}}},
		"must not be negative":                  {Roles: workers(-1)},
		"at most 100000":                        {Roles: workers(math.MaxInt32)},
		"Roles[0].Indexes":                      {Roles: []lifecycle.Role{{Name: "a", Indexes: []int32{2, 1}}}},
		"wait for itself":                       {Roles: two, StartOrder: []lifecycle.Dependency{{Role: "a", After: "b"}, {Role: "b", After: "a"}}},
		`StartOrder[0]: there is no role "c"`:   {Roles: two, StartOrder: []lifecycle.Dependency{{Role: "a", After: "c"}}},
		`SuccessRules[0]: there is no role "c"`: {Roles: two, SuccessRules: []policy.SuccessRule{{Roles: []string{"c"}}}},
		"Limits.Failures":                       {Roles: two, Limits: policy.Limits{Failures: ptr.To[int32](-1)}},
		"CleanPodPolicy":                        {Roles: two, CleanPodPolicy: "all"},
		"FailureRules[0]":                       {Roles: two, FailureRules: []policy.FailureRule{{Action: policy.FailJob, Roles: []string{"c"}}}},
		"never completes":                       {Roles: []lifecycle.Role{{Name: "a", LongRunning: true}, {Name: "b"}}, StartOrder: []lifecycle.Dependency{{Role: "b", After: "a", UntilComplete: true}}},
		"OverlapAttempts":                       {Roles: two, OverlapAttempts: true, RestartInPlace: true},
		`the action "Retry"`:                    {Roles: two, OnFailure: "Retry"},
		"Roles[0].RestartPolicy":                {Roles: []lifecycle.Role{{Name: "a", RestartPolicy: "Sometimes"}}},
	} {
		if out, err := lifecycle.Step(spec, lifecycle.State{}, nil, epoch); err == nil || !strings.Contains(err.Error(), want) || len(out.Create) > 0 {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
