package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	v1 "github.com/jobkit/jobkit/examples/operator/api/kubeflow/v1"
	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/internal/rigs/testcluster"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/jobs/queue"
	"github.com/jobkit/jobkit/status"
	"github.com/jobkit/jobkit/tensorflow"
)

func TestAJobWaitsAndAnotherShrinksForItAndGrowsBack(t *testing.T) {
	s := newSite(t, newCluster(t))
	s.RunScheduler(t)
	s.create(fixture.Node("a", fixture.GPU, "2"), fixture.Node("b", fixture.GPU, "2"))
	var told exitWhenTold
	s.RunKubelet(t, s.namespace, testcluster.Kubelet{Bound: true, Exit: told.exit})
	training := func(name string, least, workers int32) *v1.TFJob {
		return &v1.TFJob{ObjectMeta: s.meta(name), Spec: tensorflow.Spec{MinInstances: &least, CleanPodPolicy: jobs.CleanAll, ReplicaSpecs: jobstest.Specs{
			"PS": jobstest.Replicas(1, ""), "Worker": fixture.Limited(jobstest.Replicas(workers, ""), fixture.GPU, "1"),
		}}}
	}
	wantPods := func(want string) {
		t.Helper()
		eventually(t, func() error {
			pods := s.Pods(t, s.namespace)
			var got []string
			for _, name := range slices.Sorted(maps.Keys(pods)) {
				got = append(got, name+"@"+pods[name].Spec.NodeName)
			}
			if strings.Join(got, " ") != want {
				return fmt.Errorf("the pods are %s", got)
			}
			return nil
		})
	}
	const kept = "x-ps-0@a x-worker-0@a x-worker-1@a "

	kill := s.operate("--queue", "--queue-starve-after=1h")
	elastic, rigid := training("x", 1, 4), training("y", 2, 2)
	s.create(elastic)
	wantPods(kept + "x-worker-2@b x-worker-3@b")
	s.create(rigid)
	enqueued := s.await(rigid, status.Reconciling, queue.ReasonQueued+": waiting for room").Grant.EnqueueTime
	leader := s.Pods(t, s.namespace)["x-worker-0"]

	kill()
	kill = s.operate("--queue", "--queue-starve-after=1s")
	wantPods(kept + "y-ps-0@b y-worker-0@b y-worker-1@b")
	kill()
	s.operate("--queue", "--queue-grow-after=1s")
	told.Store("y", true)
	wantPods(kept + "x-worker-2@b x-worker-3@b")

	got, grant := s.await(elastic, status.Running, ""), s.await(rigid, status.Succeeded, "").Grant
	if got.Failures+got.Disruptions > 0 || s.Pods(t, s.namespace)["x-worker-0"].UID != leader.UID || !grant.EnqueueTime.Equal(&enqueued) {
		t.Errorf("got %+v and %+v", got, grant)
	}
}
