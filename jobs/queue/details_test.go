package queue_test

import (
	"fmt"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/jobs/queue"
	"github.com/jobkit/jobkit/status"
)

func urgentPod(node string, limits ...string) *corev1.Pod {
	pod := foreignPod("", limits...)
	pod.Spec.Priority = ptr.To[int32](100)
	if node != "" {
		pod.Spec.NodeSelector = map[string]string{corev1.LabelHostname: node}
	}
	return pod
}

func TestTheWorkersBesideTheParameterServerStay(t *testing.T) {
	nodes := gpuNodes(2, 2, 2)
	job := admitted(training("j", 1, 6, 6), nodes)
	job.Status.Grant.Placements[0].Node = "c"
	snapshot := queue.Snapshot{Nodes: nodes, Jobs: []jobs.Job{job}, Pods: append(grantedPods(job), urgentPod("", fixture.GPU, "2"))}
	if got := placed(snapshot); got != "P0@c W0-1@a W4-5@c" {
		t.Errorf("got %q", got)
	}
}

func TestAnUrgentPodMayNeedAResourceThatNoJobDoes(t *testing.T) {
	nodes := gpuNodes(2)
	snapshot := queue.Snapshot{Nodes: nodes, Jobs: []jobs.Job{rigid("j", 2)}, Pods: []*corev1.Pod{urgentPod("", fixture.GPU, "1", "example.com/fpga", "1")}}
	if got := placed(snapshot); got != "P0@a W0-1@a" {
		t.Errorf("a pod that no node could run has held the job up: %q", got)
	}
}

func TestRoomThatAScaleDownFreesSparesOtherJobs(t *testing.T) {
	nodes := gpuNodes(4)
	scaled, elastic := admitted(rigid("scaled", 2), nodes), admitted(training("elastic", 1, 2, 2), nodes)
	all := append(append(grantedPods(scaled), grantedPods(elastic)...), urgentPod("", fixture.GPU, "1"))
	scaled.Roles[1].Replicas, scaled.Roles[1].MinReplicas, scaled.Roles[1].MaxReplicas = 1, 1, 1
	if got := placed(queue.Snapshot{Nodes: nodes, Jobs: []jobs.Job{elastic, scaled}, Pods: all}); got != "P0@a W0-1@a" {
		t.Errorf("got %q", got)
	}
}

func TestAJobThatIsScaledUpWithNoRoomIsOwedIt(t *testing.T) {
	nodes := gpuNodes(3)
	job := admitted(rigid("j", 2), nodes)
	all := append(grantedPods(job), foreignPod("a", fixture.GPU, "1"))
	job.Roles[1].Replicas, job.Roles[1].MinReplicas, job.Roles[1].MaxReplicas = 3, 3, 3
	if got := workersOf(grantOf(queue.Decide(queue.Snapshot{Now: Epoch(), Nodes: nodes, Jobs: []jobs.Job{job}, Pods: all}, queue.Options{}), "j")); got != "0-1@a 2@" {
		t.Errorf("got %q", got)
	}
}

func TestAJobsPriorityIsTheHighestOfItsRoles(t *testing.T) {
	classes := map[string]int32{"low": -10, "lower": -20, "high": 10}
	for _, c := range []struct{ server, worker, first string }{
		{server: "high", worker: "low", first: "young"},
		{server: "low", worker: "high", first: "young"},
		{server: "low", worker: "lower", first: "old"},
	} {
		old, young := rigid("old", 2), rigid("young", 2)
		young.Roles[0].Template.Spec.PriorityClassName = c.server
		young.Roles[1].Template.Spec.PriorityClassName = c.worker
		plan := queue.Decide(queue.Snapshot{Now: Epoch(), Nodes: gpuNodes(2), Jobs: []jobs.Job{old, young}, Priorities: classes}, queue.Options{Policy: queue.ShortestFirst})
		if workersOf(grantOf(plan, c.first)) != "0-1@a" {
			t.Errorf("with %+v, got %+v", c, plan.Decisions)
		}
	}
}

func TestASpeedOfAJobWithTwoElasticRolesIsNotMeasured(t *testing.T) {
	nodes := gpuNodes(2)
	job := training("j", 1, 2, 20)
	job.Roles[0].MinReplicas, job.Roles[0].MaxReplicas = 1, 2
	job = admitted(job, nodes)
	job.Status.Grant.Mark = &status.Progress{Step: 1, Time: metav1.NewTime(Epoch().Add(time.Minute))}
	job.Status.Progress = &status.Progress{Step: 500, Time: metav1.NewTime(Epoch().Add(time.Hour))}
	snapshot := queue.Snapshot{Now: Epoch().Add(time.Hour), Nodes: nodes, Jobs: []jobs.Job{job}, Pods: grantedPods(job)}
	if speeds := grantOf(queue.Decide(snapshot, queue.Options{Policy: queue.ShortestFirst}), "j").Speeds; len(speeds) > 0 {
		t.Errorf("got %v", speeds)
	}
}

func TestASharePodIsPinnedOnlyWithItsGPU(t *testing.T) {
	nodes := gpuNodes(1)
	nodes[0].Annotations = map[string]string{"kubeshare/gpu_info": "GPU-1:1000"}
	specs := Specs{"PS": Replicas(1, ""), "Worker": Replicas(1, "")}
	worker := specs["Worker"]
	worker.Template.Annotations = map[string]string{"kubeshare/gpu_request": "0.5"}
	specs["Worker"] = worker
	job := queue.AsSharePods(NewJob(specs, jobs.RunPolicy{}))
	job.Status.ObservedGeneration = job.Owner.Generation

	run := cluster(nodes).Submit(job)
	do(t, run, WantChildren("ps-0", "worker-0"))
	for i, want := range []string{"", "a"} {
		if node, _, _ := unstructured.NestedString(run.Children()[i].Object.(*unstructured.Unstructured).Object, "spec", "nodeName"); node != want {
			t.Errorf("%s has the node %q, want %q", run.Children()[i].Role, node, want)
		}
	}
}

func TestASharePodThatCannotBeReadStillShowsItsDeletion(t *testing.T) {
	job := queue.AsSharePods(rigid("j", 1))
	broken := &unstructured.Unstructured{Object: map[string]any{"spec": "text"}}
	for _, deletion := range []*metav1.Time{nil, ptr.To(metav1.NewTime(Epoch()))} {
		broken.SetDeletionTimestamp(deletion)
		if child := job.RunAs.Read(job, broken); child.Damage == "" || child.Deleting != (deletion != nil) {
			t.Errorf("got %+v", child)
		}
	}
}

func TestAsSharePodsChangesNoInput(t *testing.T) {
	job := rigid("j", 1)
	job.Roles[1].Template.Annotations = map[string]string{"kubeshare/gpu_request": "half"}
	job.Errors = make(field.ErrorList, 0, 4)
	if errs := queue.AsSharePods(job).Errors; len(errs) == 0 || job.Errors[:1][0] != nil {
		t.Error(fmt.Sprint(errs), job.Errors[:1])
	}
}
