package main

import (
	"fmt"
	"sync/atomic"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/examples/operator/api/jobset/v1alpha2"
	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/internal/rigs/testcluster"
	"github.com/jobkit/jobkit/jobs/jobset"
	"github.com/jobkit/jobkit/status"
)

// TestJobSet has the real Job controller, garbage collector and scheduler, and two racks of two nodes.
func TestJobSet(t *testing.T) {
	c := newCluster(t)
	c.RunControllers(t)
	c.RunScheduler(t)
	for _, name := range []string{"a1", "a2", "b1", "b2"} {
		node := fixture.Node(name, "cpu", "8")
		node.Labels["rack"] = name[:1]
		must(t, c.Create(t.Context(), node))
	}
	t.Run("a restart and a resume make new pods", func(t *testing.T) { testRestartAndResume(newSite(t, c)) })
	t.Run("JobSet's own sets are taken over", func(t *testing.T) { testJobSetTakeover(newSite(t, c)) })
	t.Run("pods that a suspension stops fail nothing", func(t *testing.T) { testSuspendedFailurePolicy(newSite(t, c)) })
	t.Run("each Job gets a rack to itself", func(t *testing.T) { testExclusivePlacement(newSite(t, c)) })
}

func testRestartAndResume(s site) {
	var finish atomic.Bool
	s.RunKubelet(s, s.namespace, testcluster.Kubelet{Bound: true, Exit: func(pod *corev1.Pod, _ map[string]*corev1.Pod) *int32 {
		switch first := pod.Labels["jobset.sigs.k8s.io/restart-attempt"] == "0"; {
		case first && pod.Labels["jobset.sigs.k8s.io/replicatedjob-name"] == "b":
			return ptr.To[int32](1)
		case finish.Load() && pod.Spec.NodeName == "b2":
			return ptr.To[int32](0)
		}
		return nil
	}})
	set := &v1alpha2.JobSet{ObjectMeta: s.meta("j"), Spec: jobset.Spec{
		ReplicatedJobs: []jobset.ReplicatedJob{fixture.Replicated("a", 1), fixture.Replicated("b", 2, jobset.DependsOn{Name: "a", Status: "Ready"})},
		FailurePolicy:  &jobset.FailurePolicy{MaxRestarts: 1, RestartStrategy: "BlockingRecreate"},
	}}
	s.create(set)
	s.operate()
	eventually(s, func() error {
		if got := s.await(set, status.Running, ""); got.Restarts != 1 {
			return fmt.Errorf("%d restarts", got.Restarts)
		}
		return nil
	})

	s.patch(set, `{"spec":{"suspend":true}}`)
	s.await(set, status.Suspended, "")
	eventually(s, func() error {
		if err := s.get("j", set); err != nil {
			return err
		}
		for i := range set.Spec.ReplicatedJobs {
			set.Spec.ReplicatedJobs[i].Template.Spec.Template.Spec.NodeSelector = map[string]string{corev1.LabelHostname: "b2"}
		}
		set.Spec.Suspend = false
		return s.Update(s.Context(), set)
	})
	finish.Store(true)
	if s.await(set, status.Succeeded, ""); set.Status.RestartsCountTowardsMax != 1 || set.Status.ReplicatedJobsStatus[1].Succeeded != 2 {
		s.Errorf("got %+v", set.Status)
	}
}

func testSuspendedFailurePolicy(s site) {
	s.RunKubelet(s, s.namespace, testcluster.Kubelet{Bound: true})
	workers := fixture.Replicated("w", 1)
	workers.Template.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
	workers.Template.Spec.PodFailurePolicy = &batchv1.PodFailurePolicy{Rules: []batchv1.PodFailurePolicyRule{{
		Action:      batchv1.PodFailurePolicyActionFailJob,
		OnExitCodes: &batchv1.PodFailurePolicyOnExitCodesRequirement{Operator: batchv1.PodFailurePolicyOnExitCodesOpNotIn, Values: []int32{0}},
	}}}
	set := &v1alpha2.JobSet{ObjectMeta: s.meta("j"), Spec: jobset.Spec{ReplicatedJobs: []jobset.ReplicatedJob{workers}}}
	s.create(set)
	s.operate()
	s.await(set, status.Running, "")
	s.patch(set, `{"spec":{"suspend":true}}`)
	s.await(set, status.Suspended, "")
	s.awaitPods()
	s.patch(set, `{"spec":{"suspend":false}}`)
	if got := s.await(set, status.Running, ""); got.Failures > 0 {
		s.Errorf("got %+v", got)
	}
	// A pod that stayed would keep the next test's Jobs out of its rack.
	must(s, s.Delete(s.Context(), set))
	s.awaitPods()
}

// testUrgentSetPreempts goes on from a set that has both racks.
func testUrgentSetPreempts(s site, annotations map[string]string) {
	s.CreateYAML(s, "", `{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: urgent}, value: 1000}`)
	workers := fixture.Replicated("w", 1)
	workers.Template.Spec.Parallelism = ptr.To[int32](2)
	workers.Template.Spec.Completions = ptr.To[int32](2)
	workers.Template.Spec.Template.Spec.PriorityClassName = "urgent"
	workers.Template.Spec.Template.Spec.Containers[0].Resources.Requests = fixture.Resources("cpu", "8")
	urgent := &v1alpha2.JobSet{ObjectMeta: s.meta("urgent"), Spec: jobset.Spec{ReplicatedJobs: []jobset.ReplicatedJob{workers}}}
	urgent.Annotations = annotations
	s.create(urgent)
	s.await(urgent, status.Running, "")
}

func testExclusivePlacement(s site) {
	s.RunKubelet(s, s.namespace, testcluster.Kubelet{Bound: true})
	workers := fixture.Replicated("w", 2)
	workers.Template.Spec.Parallelism, workers.Template.Spec.Completions = ptr.To[int32](3), ptr.To[int32](3)
	workers.Template.Spec.Template.Spec.Containers[0].Resources.Requests = fixture.Resources("cpu", "4")
	set := &v1alpha2.JobSet{ObjectMeta: s.meta("j"), Spec: jobset.Spec{ReplicatedJobs: []jobset.ReplicatedJob{workers}}}
	set.Annotations = map[string]string{"alpha.jobset.sigs.k8s.io/exclusive-topology": "rack"}
	s.create(set)
	s.operate()
	s.await(set, status.Running, "")

	racks := map[string]int{}
	for _, pod := range s.Pods(s, s.namespace) {
		racks[pod.Labels["jobset.sigs.k8s.io/job-index"]+pod.Spec.NodeName[:1]]++
	}
	if got := fmt.Sprint(racks); got != "map[0a:3 1b:3]" && got != "map[0b:3 1a:3]" {
		s.Errorf("pods by Job and rack: %s", got)
	}
	testUrgentSetPreempts(s, set.Annotations)
}
