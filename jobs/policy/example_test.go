package policy_test

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
)

var noon = time.Date(2025, 1, 1, 12, 0, 0, 0, time.UTC)

// exited is the result that pods.Ending gives for a failed container.
func exited(code int32) pods.Result {
	return pods.Result{Outcome: pods.Failure, Exits: []pods.Exit{{Container: "trainer", Code: code}}}
}

func Example() {
	rules, _ := policy.Compile([]policy.FailureRule{{Name: "flaky", ExitCodes: []int32{42}, Action: policy.RestartJob}}, "")
	for _, code := range []int32{1, 42, 137} {
		fmt.Println(code, policy.Judge("worker", exited(code), policy.RestartExitCode, rules).Action)
	}
	// Output:
	// 1 FailJob
	// 42 RestartJob
	// 137 RestartReplica
}

func ExampleFirstFatal() {
	incident := policy.Incident{Name: "run-worker-x7k2p", Role: "worker", Result: exited(137)}
	incident.Verdict = policy.Judge(incident.Role, incident.Result, policy.RestartExitCode, policy.Rules{})
	causes := policy.RootCauses([]policy.Incident{incident})

	fatal := policy.FirstFatal(policy.Counts{Failures: 2}, causes, policy.Limits{Failures: ptr.To[int32](2)})
	fmt.Println(fatal.Reason)
	fmt.Println(fatal.Message)
	// Output:
	// BackoffLimitExceeded
	// run-worker-x7k2p failed: container trainer exited with code 137; that is failure 3, and the limit is 2
}

func ExampleCountOnce() {
	const key = "example.com/failure"
	first, _ := policy.CountOnce(key, 4, []*corev1.Pod{{}})
	fmt.Println("update", len(first.Update), "pod, and store", first.Count)

	afterACrash, _ := policy.CountOnce(key, 4, first.Update)
	fmt.Println("store", afterACrash.Count)

	afterStoring, _ := policy.CountOnce(key, 5, first.Update)
	fmt.Println("keep", afterStoring.Count, "and delete", len(afterStoring.Counted), "pod")
	// Output:
	// update 1 pod, and store 5
	// store 5
	// keep 5 and delete 1 pod
}

func ExampleNextRetry() {
	fmt.Println(policy.NextRetry(4, noon).Format(time.TimeOnly))
	// Output: 12:00:04
}

func ExampleDeadline() {
	fmt.Println(policy.Deadline(ptr.To(metav1.NewTime(noon)), ptr.To[int64](60), noon.Add(45*time.Second)))
	// Output: false 15s
}

func ExampleSucceeded() {
	master := policy.Progress{Role: "master", Replicas: 1, Succeeded: []policy.Finish{{Index: 0, Time: noon}}}
	workers := policy.Progress{Role: "worker", Replicas: 4, Ready: 4}
	_, all := policy.Succeeded(nil, master, workers)
	_, byMaster := policy.Succeeded([]policy.SuccessRule{{Roles: []string{"master"}}}, master, workers)
	fmt.Println(all, byMaster, workers.Running())
	// Output: false true true
}

func ExampleCleanUp() {
	all := []corev1.Pod{{Status: corev1.PodStatus{Phase: corev1.PodFailed}}, {Status: corev1.PodStatus{Phase: corev1.PodRunning}}}
	doomed, _ := policy.CleanUp{Stopped: true, Finished: noon}.Pods(all, "trainer", noon)
	for _, pod := range doomed {
		fmt.Println("delete the pod that is", pod.Status.Phase)
	}
	// Output: delete the pod that is Running
}

func ExampleHung() {
	limits := policy.ProgressLimits{Deadline: 10 * time.Minute}
	now := noon.Add(time.Hour)
	// Only rank 0 prints. Heard is when each rank was last looked at: without it, silence proves nothing.
	ranks := []policy.Activity{{Started: noon, Output: noon.Add(45 * time.Minute), Heard: now}, {Started: noon, Heard: now}}
	hang, hung, _ := policy.Hung(ranks, limits, now)
	fmt.Println(hung, now.Sub(hang.Since))
	// Output: true 15m0s
}
