package lifecycle_test

import (
	"fmt"
	"time"

	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
)

func Example() {
	spec := lifecycle.Spec{Roles: []lifecycle.Role{{Name: "worker", Replicas: 4}}, OnFailure: policy.RestartJob}
	now := time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)

	// All four ranks have crashed. In an operator, each reading comes from pods.Read.
	var replicas []lifecycle.Replica
	for index := range int32(4) {
		crashed := pods.Reading{Ended: true, Result: &pods.Result{Outcome: pods.Failure, Time: now}}
		replicas = append(replicas, lifecycle.Replica{ID: fmt.Sprint("pod-", index), Role: "worker", Index: index, Reading: crashed})
	}
	out, err := lifecycle.Step(spec, lifecycle.State{}, replicas, now)
	fmt.Println(out.State.Phase, out.State.Failures, len(out.Delete), err)

	// The state has been stored, and the pods have gone.
	out, err = lifecycle.Step(spec, out.State, nil, now)
	fmt.Println(out.State.Failures, len(out.Create), out.Create[0].Attempt, err)
	// Output:
	// Restarting 1 4 <nil>
	// 1 4 1 <nil>
}
