package queue_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobset"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/jobs/queue"
	"github.com/jobkit/jobkit/status"
)

var policies = []queue.Policy{queue.FirstCome, queue.ShortestFirst}

// underEachPolicy runs a test on a new cluster for each policy. Jobs starve after 30 s.
func underEachPolicy(t *testing.T, gpus []int, test func(*testing.T, *Cluster)) {
	t.Helper()
	for _, policy := range policies {
		t.Run(string(policy), func(t *testing.T) {
			test(t, NewCluster(Options{Queue: &queue.Options{Policy: policy, StarveAfter: 30 * time.Second}, Nodes: gpuNodes(gpus...)}))
		})
	}
}

// onNode gives a job a pool of one node.
func onNode(node string, job jobs.Job) jobs.Job {
	for _, role := range job.Roles {
		role.Template.Spec.NodeSelector = map[string]string{corev1.LabelHostname: node}
	}
	return job
}

func grantOf(plan queue.Plan, name string) *status.Grant {
	for _, decision := range plan.Decisions {
		if decision.Owner.Name == name {
			return decision.Grant
		}
	}
	return nil
}

func TestAJobWhosePodsAreRefusedGivesUpItsGrant(t *testing.T) {
	underEachPolicy(t, []int{4}, func(t *testing.T, c *Cluster) {
		job := rigid("refused", 4)
		job.Policy.Suspend = true
		refused := c.Submit(job)
		do(t, refused, Forbid("create", "Pod"), Resume(), Wait(time.Second))
		other := submit(t, c, rigid("other", 4))[0]
		do(t, refused, Wait(8*time.Second), Want(status.Reconciling, "gave up room"))
		want(t, []*Run{refused, other}, "", "0-3@a")
		do(t, other, Finish())
		do(t, refused, Allow(), Wait(time.Minute), Start(), Want(status.Running), WantCounts(0, 0))
	})
}

func TestAStarvingJobBlocksOnlyItsOwnPool(t *testing.T) {
	underEachPolicy(t, []int{4, 4}, func(t *testing.T, c *Cluster) {
		runs := submit(t, c, onNode("a", rigid("holder", 2)), onNode("a", rigid("starving", 4)))
		do(t, runs[1], Wait(time.Minute))
		runs = append(runs, submit(t, c, onNode("a", rigid("same-pool", 1)), onNode("b", rigid("other-pool", 1)), rigid("anywhere", 1))...)
		want(t, runs, "0-1@a", "", "", "0@b", "0@b")
	})
}

func TestAnUrgentPodBlocksOnlyItsOwnPool(t *testing.T) {
	nodes := gpuNodes(2, 2)
	holder := &corev1.Pod{Spec: rigid("", 1).Roles[1].Template.Spec}
	holder.Spec.NodeName = "a"
	urgent := &corev1.Pod{Spec: onNode("a", rigid("", 1)).Roles[1].Template.Spec}
	urgent.Spec.Containers[0].Resources.Limits = fixture.Resources(fixture.GPU, "2")
	urgent.Spec.Priority = ptr.To[int32](100)
	for _, policy := range policies {
		waiting := []jobs.Job{onNode("a", rigid("same", 1)), onNode("b", rigid("other", 1))}
		plan := queue.Decide(queue.Snapshot{Now: Epoch(), Nodes: nodes, Pods: []*corev1.Pod{holder, urgent}, Jobs: waiting}, queue.Options{Policy: policy})
		if same, other := grantOf(plan, "same"), grantOf(plan, "other"); same.Message != "waiting behind an urgent pod" || workersOf(other) != "0@b" {
			t.Errorf("under %s the grants are %+v and %+v", policy, same, other)
		}
	}
}

func TestThePodIsJudgedAndNotItsTemplate(t *testing.T) {
	nodes := gpuNodes(8, 8)
	for _, node := range nodes {
		node.Spec.Taints = []corev1.Taint{{Key: fixture.GPU, Effect: corev1.TaintEffectNoSchedule}}
	}
	job := rigid("x", 7)
	samples := jobs.SamplePods(job)
	for _, pod := range samples {
		pod.Spec.Tolerations = []corev1.Toleration{{Key: fixture.GPU, Operator: corev1.TolerationOpExists}}
	}
	samples["Worker"].Spec.Containers[0].Resources.Requests = fixture.Resources("cpu", "15")
	snapshot := queue.Snapshot{Now: Epoch(), Nodes: nodes, Jobs: []jobs.Job{job}, Samples: map[types.UID]map[string]*corev1.Pod{"x": samples}}
	if got := workersOf(queue.Decide(snapshot, queue.Options{}).Decisions[0].Grant); got != "0-3@a 4-6@b" {
		t.Errorf("the workers are at %q", got)
	}
}

type sidecar struct{}

func (sidecar) Wire(jobs.Topology) (jobs.Wiring, error) {
	return jobs.Wiring{Edit: func(d jobs.Draft) {
		resources := corev1.ResourceRequirements{Requests: fixture.Resources("cpu", "16")}
		d.Pod.Spec.Containers = append(d.Pod.Spec.Containers, corev1.Container{Name: "sidecar", Image: "sidecar", Resources: resources})
	}}, nil
}

func TestAPluginsContainersCount(t *testing.T) {
	job := rigid("x", 4)
	job.Plugins = append(job.Plugins, sidecar{})
	want(t, submit(t, cluster(gpuNodes(4, 4)), job), "0-1@a 2-3@b")
}

func TestAGrantThatTheSchedulerRefusesIsMoved(t *testing.T) {
	nodes := gpuNodes(2, 4)
	run := submit(t, cluster(nodes), rigid("x", 2))[0]
	job, pods := run.Job(), podsOf(run)
	for _, pod := range pods {
		pod.Spec.NodeName = ""
		refusal := corev1.PodCondition{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable, LastTransitionTime: metav1.NewTime(Epoch())}
		pod.Status = corev1.PodStatus{Phase: corev1.PodPending, Conditions: []corev1.PodCondition{refusal}}
	}
	for after, placement := range map[time.Duration]string{29 * time.Second: "0-1@a", 30 * time.Second: "0-1@b"} {
		plan := queue.Decide(queue.Snapshot{Now: Epoch().Add(after), Nodes: nodes, Jobs: []jobs.Job{job}, Pods: pods}, queue.Options{})
		if got := workersOf(plan.Decisions[0].Grant); got != placement {
			t.Errorf("after %v the workers are at %q, want %q", after, got, placement)
		}
	}
}

func TestScalingUpWithNoRoomKeepsThePods(t *testing.T) {
	underEachPolicy(t, []int{4}, func(t *testing.T, c *Cluster) {
		job := rigid("x", 2)
		job.Roles[1].MinReplicas, job.Roles[1].MaxReplicas = 0, 0
		runs := submit(t, c, job, rigid("other", 2))
		do(t, runs[0], Scale("Worker", 4), Wait(time.Hour), WantChildren("ps-0", "worker-0", "worker-1"), WantAttempt("worker-1", 0))
		do(t, runs[1], Finish())
		want(t, runs[:1], "0-3@a")
		do(t, runs[0], WantAttempt("worker-1", 0), WantCounts(0, 0))
	})
}

func TestAnElasticJobCanBeScaledDown(t *testing.T) {
	underEachPolicy(t, []int{8}, func(t *testing.T, c *Cluster) {
		run := submit(t, c, training("x", 1, 4, 4))[0]
		do(t, run, Scale("Worker", 2), Wait(time.Hour), WantChildren("ps-0", "worker-0", "worker-1"), WantCounts(0, 0))
		do(t, run, Scale("Worker", 4), Wait(time.Hour))
		want(t, []*Run{run}, "0-3@a")
	})
}

func TestALostStatusCostsNoPod(t *testing.T) {
	nodes := gpuNodes(4, 2)
	run := submit(t, cluster(nodes), rigid("x", 2))[0]
	job := run.Job()
	job.Status = status.Job{}
	for pass := range 3 {
		plan, err := jobs.Decide(queue.Granted(job), jobs.Snapshot{Now: Epoch(), Children: run.Children(), Objects: run.Objects()})
		if err != nil || len(plan.Delete) > 0 {
			t.Fatalf("pass %d deletes %v, with the error %v", pass, plan.Delete, err)
		}
		job.Status = plan.Status
		job.Status.Grant = queue.Decide(queue.Snapshot{Now: Epoch(), Nodes: nodes, Jobs: []jobs.Job{job}, Pods: podsOf(run)}, queue.Options{}).Decisions[0].Grant
	}
	if got := workersOf(job.Status.Grant); got != "0-1@b" {
		t.Errorf("the workers are granted %q", got)
	}
}

func TestStagesAreNotAddedTogether(t *testing.T) {
	underEachPolicy(t, []int{4}, func(t *testing.T, c *Cluster) {
		stage := func() jobs.ReplicaSpec { return fixture.Limited(Replicas(2, ""), fixture.GPU, "2") }
		order := []jobs.Dependency{{Role: "Worker", After: "Prepare", Until: jobs.Complete}}
		run := submit(t, c, NewJob(Specs{"Prepare": stage(), "Worker": stage()}, jobs.RunPolicy{StartOrder: order}))[0]
		do(t, run, WantChildren("prepare-0", "prepare-1"), Exit("prepare-0", 0), Exit("prepare-1", 0))
		want(t, []*Run{run}, "0-1@a")
		do(t, run, Exit("worker-0", 0), Exit("worker-1", 0), Want(status.Succeeded))
	})
}

func TestAJobSetWaitsItsTurn(t *testing.T) {
	underEachPolicy(t, []int{4}, func(t *testing.T, c *Cluster) {
		workers := fixture.Replicated("workers", 2)
		workers.Template.Spec.Parallelism = ptr.To[int32](2)
		workers.Template.Spec.Completions = ptr.To[int32](2)
		workers.Template.Spec.Template.Spec.Containers[0].Resources.Limits = fixture.Resources(fixture.GPU, "1")
		holder := submit(t, c, rigid("holder", 1))[0]
		set := c.Submit(fixture.JobSet(jobset.Spec{ReplicatedJobs: []jobset.ReplicatedJob{workers}}))
		do(t, set, Wait(time.Second), Want(status.Reconciling, queue.ReasonQueued), WantChildren())
		do(t, holder, Finish())
		do(t, set, Start(), Want(status.Running), WantChildren("workers-0", "workers-1"))
		late := submit(t, c, rigid("late", 1))
		want(t, late, "")
		do(t, set, Finish())
		want(t, late, "0@a")
	})
}

func TestASharePodHasAllThatKubeShareReads(t *testing.T) {
	nodes := gpuNodes(1)
	nodes[0].Annotations = map[string]string{"kubeshare/gpu_info": "GPU-1:1000"}
	workers := Replicas(1, jobs.RestartExitCode)
	workers.Template.Annotations = map[string]string{"kubeshare/gpu_request": "0.5"}
	run := submit(t, cluster(nodes), queue.AsSharePods(NewJob(Specs{"Worker": workers}, jobs.RunPolicy{})))[0]
	sharePod := run.Children()[0].Object.(*unstructured.Unstructured).DeepCopy()
	if got := sharePod.GetAnnotations(); got["kubeshare/gpu_limit"] != "1.0" || got["kubeshare/gpu_mem"] != "0" {
		t.Errorf("its annotations are %v", got)
	}

	// A drain deletes its pod, of which KubeShare keeps a copy in the status.
	if err := unstructured.SetNestedField(sharePod.Object, Epoch().Format(time.RFC3339), "status", "PodObjectMeta", "deletionTimestamp"); err != nil {
		t.Fatal(err)
	}
	job := queue.Granted(run.Job())
	plan, err := jobs.Decide(job, jobs.Snapshot{Now: Epoch(), Children: []jobs.Child{job.RunAs.Read(job, sharePod)}, Objects: run.Objects()})
	if err != nil || plan.Status.Disruptions != 1 {
		t.Errorf("got the status %+v and the error %v", plan.Status, err)
	}
}
