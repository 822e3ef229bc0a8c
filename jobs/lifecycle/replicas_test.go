package lifecycle_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

func TestTheOlderOfTwoReplicasStays(t *testing.T) {
	original := lifecycle.Replica{ID: "z", Role: "worker", Reading: pods.Reading{Created: 1, Ready: true}}
	twin := lifecycle.Replica{ID: "a", Role: "worker", Reading: pods.Reading{Created: 2, Result: &pods.Result{Outcome: pods.Failure}}}
	out, err := lifecycle.Step(lifecycle.Spec{Roles: workers(1)}, lifecycle.State{}, []lifecycle.Replica{twin, original}, epoch)
	if err != nil || len(out.Delete) != 1 || out.Delete[0].Replica.ID != "a" || out.State.Failures != 0 {
		t.Errorf("got %v with %+v", err, out)
	}
}

func TestAReplicaThatCannotBeReadIsNeverSilent(t *testing.T) {
	spec := lifecycle.Spec{Roles: workers(1)}
	if out, err := lifecycle.Step(spec, lifecycle.State{}, []lifecycle.Replica{{ID: "a"}}, epoch); err == nil || len(out.Create) > 0 {
		t.Errorf("with no role, got %v with %+v", err, out)
	}
	out, err := lifecycle.Step(spec, lifecycle.State{}, []lifecycle.Replica{{Role: "worker", Damaged: true}}, epoch)
	if err != nil || len(out.Waits) != 1 || out.Waits[0].For.String() != "Repair" {
		t.Errorf("with no attempt, got %v with %+v", err, out.Waits)
	}
	_, err = lifecycle.Step(spec, lifecycle.State{Roles: map[string]status.Replicas{"worker": {CreatedIndexes: "x"}}}, nil, epoch)
	var damage *lifecycle.DamageError
	if !errors.As(err, &damage) || !strings.Contains(damage.Error(), "roles[worker]") {
		t.Errorf("with a damaged state, got %v", err)
	}
}

func TestTheCulpritOfAFailedJobKeepsItsLogThoughTheHubIsNew(t *testing.T) {
	w := newWorld(lifecycle.Spec{Roles: workers(2), RestartInPlace: true, CleanPodPolicy: policy.CleanRunning})
	for _, command := range []string{"wait 0s", "kubelets", "exit worker-0 1"} {
		w.happen(t, command)
		w.settle(t)
	}
	w.find("worker-0").Process = &lifecycle.Process{Holds: true}
	if out, err := lifecycle.Step(w.spec, w.state, w.replicas, w.now); err != nil || w.state.Phase != status.Failed || len(out.Delete) > 0 {
		t.Errorf("got %v with %+v", err, out.Delete)
	}
}
