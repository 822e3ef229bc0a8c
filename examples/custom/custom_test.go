package main

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/internal/rigs/testcluster"
	"github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

func trainRun() *TrainRun { return &TrainRun{Spec: TrainRunSpec{Workers: jobstest.Replicas(2, "")}} }

func TestOneFailureRestartsEveryProcess(t *testing.T) {
	jobstest.Play(t, describe(trainRun()), jobstest.Exit("worker-1", 1), jobstest.WantAttempt("worker-0", 1), jobstest.Finish(), jobstest.Want(status.Succeeded))
}

func TestUnderFaults(t *testing.T) {
	jobstest.Stress(t, jobstest.StressOptions{Seeds: 30}, describe(trainRun()))
}

func TestOnARealAPIServer(t *testing.T) {
	c := testcluster.Start(t, "crd", addToScheme)
	c.Manage(t, register)
	run := trainRun()
	run.Namespace, run.Name = c.Namespace(t), "j"
	run.Spec.Workers.Template.Labels = map[string]string{"team": "a"}
	c.RunKubelet(t, run.Namespace, testcluster.Kubelet{Exit: func(*corev1.Pod, map[string]*corev1.Pod) *int32 { return ptr.To[int32](0) }})
	testcluster.Must(t, c.Create(t.Context(), run))
	testcluster.Eventually(t, func() error {
		if err := c.Get(t.Context(), client.ObjectKeyFromObject(run), run); err != nil || run.Status.Is(status.Succeeded) {
			return err
		}
		return fmt.Errorf("it is %s", run.Status.State())
	})
	if labels := c.Pods(t, run.Namespace)["j-worker-1"].Labels; labels["ml.example.com/replica-index"] != "1" || labels["team"] != "a" {
		t.Errorf("got %v", labels)
	}
}
