package queue_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/jobs/queue"
	"github.com/jobkit/jobkit/status"
)

func Example() {
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "gpu-a"}}
	job := NewJob(Specs{"Worker": Replicas(2, "")}, jobs.RunPolicy{})
	job.Status.ObservedGeneration = job.Owner.Generation // its controller has accepted it

	plan := queue.Decide(queue.Snapshot{Now: Epoch(), Nodes: []*corev1.Node{node}, Jobs: []jobs.Job{job}}, queue.Options{})
	job.Status.Grant = plan.Decisions[0].Grant
	fmt.Println(job.Status.Grant.Placements[0].Indexes, job.Status.Grant.Placements[0].Node, queue.Granted(job).Roles[0].Indexes)
	// Output: 0-1 gpu-a [0 1]
}

// training is a parameter server and workers with a GPU each.
func training(name string, least, replicas, most int32) jobs.Job {
	job := NewJob(Specs{"PS": fixture.Limited(Replicas(1, ""), "cpu", "2"), "Worker": fixture.Limited(Replicas(replicas, ""), "cpu", "4", fixture.GPU, "1")},
		jobs.RunPolicy{CleanPodPolicy: jobs.CleanAll, SuccessRules: []jobs.SuccessRule{{Roles: []string{"Worker"}, Index: ptr.To[int32](0)}}})
	job.Owner.Name, job.Owner.UID, job.Status.ObservedGeneration = name, types.UID(name), 1
	job.Roles[1].MinReplicas, job.Roles[1].MaxReplicas = least, most
	return job
}

func rigid(name string, n int32) jobs.Job { return training(name, n, n, n) }

// gpuNodes are named a, b and so on.
func gpuNodes(gpus ...int) []*corev1.Node {
	nodes := make([]*corev1.Node, len(gpus))
	for i, n := range gpus {
		nodes[i] = fixture.Node(string(rune('a'+i)), "cpu", "64", fixture.GPU, fmt.Sprint(n))
	}
	return nodes
}

func cluster(nodes []*corev1.Node) *Cluster {
	return NewCluster(Options{Queue: &queue.Options{}, Nodes: nodes})
}

func workersOf(grant *status.Grant) string {
	var parts []string
	for _, p := range grant.Placements {
		if p.Role == "Worker" {
			parts = append(parts, string(p.Indexes)+"@"+p.Node+p.Device)
		}
	}
	return strings.Join(parts, " ")
}

// want holds the runs' workers against where they should be, after starting them.
func want(t *testing.T, runs []*Run, placements ...string) {
	t.Helper()
	for i, run := range runs {
		if err := run.Do(Start(), func(run *Run) error {
			if got := workersOf(run.Status().Grant); got != placements[i] {
				return fmt.Errorf("%s has %q, want %q", run.Job().Owner.Name, got, placements[i])
			}
			return nil
		}); err != nil {
			t.Fatal(err)
		}
	}
}

func do(t *testing.T, run *Run, steps ...Step) {
	t.Helper()
	if err := run.Do(steps...); err != nil {
		t.Fatal(err)
	}
}

func submit(t *testing.T, c *Cluster, all ...jobs.Job) (runs []*Run) {
	t.Helper()
	for _, job := range all {
		runs = append(runs, c.Submit(job))
		do(t, runs[len(runs)-1], Start())
	}
	return runs
}

func TestLocalityAmongManyNodes(t *testing.T) {
	for large := range 100 {
		snapshot := queue.Snapshot{Now: Epoch(), Jobs: []jobs.Job{rigid("x", 4), rigid("y", 4), rigid("z", 1)}}
		small := (large + 50) % 100
		for i := range 100 {
			gpus := map[int]int{large: 2, small: -1}[i] + 2
			snapshot.Nodes = append(snapshot.Nodes, fixture.Node(fmt.Sprintf("%02d", i), "cpu", "64", fixture.GPU, fmt.Sprint(gpus)))
		}
		got := map[string]string{}
		for _, decision := range queue.Decide(snapshot, queue.Options{}).Decisions {
			got[decision.Owner.Name] = workersOf(decision.Grant)
		}
		if got["x"] != fmt.Sprintf("0-3@%02d", large) || strings.Count(got["y"], "@") != 2 || got["z"] != fmt.Sprintf("0@%02d", small) {
			t.Errorf("with 4 GPUs on node %d, 1 on node %d and 2 on the rest: %v", large, small, got)
		}
	}
}

func TestLocality(t *testing.T) {
	want(t, submit(t, cluster(gpuNodes(8, 2, 3)), rigid("x", 3)), "0-2@c")
	want(t, submit(t, cluster(gpuNodes(1, 4, 1, 3, 2)), rigid("x", 6)), "0-3@b 4-5@e")
	want(t, submit(t, cluster(gpuNodes(2, 1)), training("x", 1, 5, 8)), "0-1@a 2@b")
}

func TestOnlyUsableNodesCount(t *testing.T) {
	nodes := gpuNodes(1, 1, 1, 1, 1, 4)
	nodes[0].Spec.Unschedulable = true
	nodes[1].Status.Conditions[0].Status = corev1.ConditionUnknown
	nodes[2].Spec.Taints = []corev1.Taint{{Key: "theirs", Effect: corev1.TaintEffectNoSchedule}}
	nodes[5].Spec.Taints = []corev1.Taint{{Key: "ours", Effect: corev1.TaintEffectNoExecute}, {Key: "meh", Effect: corev1.TaintEffectPreferNoSchedule}}
	for _, i := range []int{0, 1, 2, 4, 5} {
		nodes[i].Labels["pool"] = "gpu"
	}
	job := rigid("x", 1)
	spec := &job.Roles[1].Template.Spec
	spec.NodeSelector, spec.Tolerations = map[string]string{"pool": "gpu"}, []corev1.Toleration{{Key: "ours", Operator: corev1.TolerationOpExists}}
	spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
		NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: corev1.LabelHostname, Operator: "NotIn", Values: []string{"e"}}}}},
	}}}
	runs := submit(t, cluster(nodes), job)
	if want(t, runs, "0@f"); runs[0].Pod("worker-0").Spec.NodeName != "f" {
		t.Error("the pod's affinity does not lead to its node")
	}
}

func TestOvertakingEndsAtTheGivenStarveAfter(t *testing.T) {
	c := NewCluster(Options{Queue: &queue.Options{StarveAfter: 30 * time.Second}, Nodes: gpuNodes(4)})
	runs := submit(t, c, rigid("huge", 9), rigid("first", 2), rigid("large", 4), rigid("small", 1))
	do(t, runs[0], Want(status.Reconciling, queue.ReasonTooLarge), Wait(30*time.Second))
	runs = append(runs, submit(t, c, rigid("late", 1))...)
	want(t, runs, "", "0-1@a", "", "0@a", "")
	do(t, runs[1], Finish())
	do(t, runs[3], Suspend())
	want(t, []*Run{runs[2], runs[4]}, "0-3@a", "")
}

func TestShrinkAndGrowBack(t *testing.T) {
	c := cluster(gpuNodes(3, 3))
	runs := submit(t, c, training("elastic", 2, 6, 6), rigid("waiting", 2))
	do(t, runs[0], Linger(true), Wait(29*time.Second))
	want(t, runs, "0-2@a 3-5@b", "")
	do(t, runs[0], Wait(time.Minute))
	want(t, runs, "0-2@a 3@b", "") // the room is not free until the pods have gone
	do(t, runs[0], Linger(false), Want(status.Running), WantCounts(0, 0))
	want(t, runs, "0-2@a 3@b", "0-1@b")
	do(t, runs[1], Finish(), Wait(59*time.Second))
	want(t, runs[:1], "0-2@a 3@b")
	do(t, runs[1], Wait(time.Second))
	want(t, runs[:1], "0-2@a 3-5@b")
	if grant := runs[1].Status().Grant; grant.AdmitTime.Sub(grant.EnqueueTime.Time) != 89*time.Second || grant.FinishTime == nil {
		t.Errorf("got %+v", grant)
	}
}

func TestNoJobShrinksInVain(t *testing.T) {
	runs := submit(t, cluster(gpuNodes(4)), training("elastic", 2, 4, 4), rigid("waiting", 3))
	do(t, runs[0], Wait(time.Hour))
	want(t, runs, "0-3@a", "")
}

func TestTheDecidingReplicaIsNeverTaken(t *testing.T) {
	job := training("elastic", 1, 4, 4)
	job.Policy.SuccessRules[0].Index = ptr.To[int32](3)
	runs := submit(t, cluster(gpuNodes(4)), job, rigid("waiting", 2))
	do(t, runs[0], Wait(time.Minute))
	want(t, runs, "0,3@a", "0-1@a")
}

func TestGrowthIsFair(t *testing.T) {
	runs := submit(t, cluster(gpuNodes(9)), training("x", 1, 3, 9), training("y", 1, 1, 9), training("z", 1, 1, 2))
	do(t, runs[0], Wait(time.Minute))
	want(t, runs, "0-3@a", "0-2@a", "0-1@a")
}

func TestAReplicaWhoseNodeHasGoneIsPlacedAgain(t *testing.T) {
	nodes := gpuNodes(2, 3)
	run := cluster(nodes).Submit(rigid("x", 2))
	lose := func(i int) Step {
		return func(run *Run) error {
			nodes[i].Name += "-renamed"
			nodes[i].Spec.Unschedulable = true
			return Edit(func(*jobs.Job) {})(run)
		}
	}
	do(t, run, lose(0), WantAttempt("worker-1", 1), WantCounts(0, 0))
	want(t, []*Run{run}, "0-1@b")
	do(t, run, lose(1), Want(status.Reconciling, queue.ReasonTooLarge), WantChildren())
}

func TestSharesArePackedOntoDevices(t *testing.T) {
	nodes := gpuNodes(2)
	nodes[0].Annotations = map[string]string{"kubeshare/gpu_info": "GPU-1:1000,GPU-2:1000,"}
	shared := func(name string, n int32, request, memory string) jobs.Job {
		workers := Replicas(n, jobs.RestartExitCode)
		workers.Template.Annotations = map[string]string{"kubeshare/gpu_request": request, "kubeshare/gpu_mem": memory}
		job := NewJob(Specs{"Worker": workers}, jobs.RunPolicy{BackoffLimit: ptr.To[int32](1)})
		job.Owner.Name = name
		return queue.AsSharePods(job)
	}
	runs := submit(t, cluster(nodes), shared("time", 2, "0.4", "100"), shared("memory", 2, "0.1", "600"), rigid("whole", 1))
	want(t, runs, "0-1@agpu0", "0@agpu0 1@agpu1", "")
	sharePod := runs[1].Children()[1].Object.(*unstructured.Unstructured)
	if node, _, _ := unstructured.NestedString(sharePod.Object, "spec", "nodeName"); node != "a" || sharePod.GetAnnotations()["kubeshare/GPUID"] != "gpu1" {
		t.Errorf("got %v", sharePod)
	}
	do(t, runs[1], Exit("worker-1", 137), WantAttempt("worker-1", 1), Exit("worker-1", 137), Want(status.Failed, status.ReasonBackoffLimitExceeded), WantChildren("worker-1"))
	want(t, runs[2:], "0@a")

	if errs := jobs.Validate(shared("bad", 1, "50%", "1")); !strings.Contains(fmt.Sprint(errs), "annotations[kubeshare/gpu_request]") {
		t.Errorf("got %v", errs)
	}
}

func podsOf(run *Run) (pods []*corev1.Pod) {
	for _, child := range run.Children() {
		pods = append(pods, child.Object.(*corev1.Pod))
	}
	return pods
}

func TestAnUrgentPodComesFirst(t *testing.T) {
	nodes := gpuNodes(3)
	nodes[0].Annotations = map[string]string{"kubeshare/gpu_info": "GPU-1:1000"}
	run := submit(t, cluster(nodes), training("elastic", 1, 3, 3))[0]
	urgent := &corev1.Pod{Spec: rigid("", 1).Roles[1].Template.Spec}
	snapshot := queue.Snapshot{Now: Epoch(), Nodes: nodes, Jobs: []jobs.Job{run.Job()}, Pods: append(podsOf(run), urgent)}
	for priority, want := range map[int32]string{0: "0-2@a", 100: "0-1@a"} {
		urgent.Spec.Priority = &priority
		if got := workersOf(queue.Decide(snapshot, queue.Options{}).Decisions[0].Grant); got != want {
			t.Errorf("at priority %d the job keeps %s", priority, got)
		}
	}

	sharePod := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{}}}
	sharePod.SetAnnotations(map[string]string{"lsalab.nthu/priority": "high", "kubeshare/gpu_request": "0.5"})
	plan := queue.Decide(queue.Snapshot{Now: Epoch(), Nodes: nodes, Jobs: []jobs.Job{rigid("x", 3)}, SharePods: []*unstructured.Unstructured{sharePod}}, queue.Options{})
	if len(plan.Update) != 1 || plan.Update[0].New.GetAnnotations()["kubeshare/GPUID"] != "gpu0" || plan.Decisions[0].Grant.AdmitTime != nil {
		t.Errorf("got %+v", plan)
	}
}

func TestAJobThatPredatesTheQueueKeepsItsPods(t *testing.T) {
	nodes := gpuNodes(4, 2)
	run := NewCluster(Options{Nodes: nodes}).Submit(rigid("x", 2))
	do(t, run, Start())
	job := run.Job()
	job.Status.Grant = queue.Decide(queue.Snapshot{Now: Epoch(), Nodes: nodes, Jobs: []jobs.Job{job}, Pods: podsOf(run)}, queue.Options{}).Decisions[0].Grant
	plan, err := jobs.Decide(queue.Granted(job), jobs.Snapshot{Now: Epoch(), Children: run.Children(), Objects: run.Objects()})
	if got := workersOf(job.Status.Grant); err != nil || got != "0-1@a" || len(plan.Delete) > 0 {
		t.Errorf("got %s, %v and %v", got, plan.Delete, err)
	}
}

// A crash between two writes must not leave the same room granted twice.
func TestAJobThatGivesRoomUpIsWrittenFirst(t *testing.T) {
	nodes := gpuNodes(2)
	holder := submit(t, cluster(nodes), rigid("holder", 2))[0].Job()
	holder.Policy.Suspend = true
	holder.Status = holder.Status.Enter(status.Suspended, "Suspended", "", Epoch())
	holder.Status.ReplicaStatuses = nil
	// This one is ahead in the queue, so only the order of writes puts it last.
	waiter := rigid("waiter", 2)
	waiter.Status.Grant = &status.Grant{EnqueueTime: metav1.NewTime(Epoch().Add(-time.Hour))}

	decisions := queue.Decide(queue.Snapshot{Now: Epoch(), Nodes: nodes, Jobs: []jobs.Job{waiter, holder}}, queue.Options{}).Decisions
	if decisions[0].Owner.Name != "holder" || decisions[0].Grant != nil || workersOf(decisions[1].Grant) != "0-1@a" {
		t.Errorf("got %+v", decisions)
	}
}

func TestAJobThatShrinksIsWrittenFirst(t *testing.T) {
	nodes := gpuNodes(4)
	elastic := submit(t, cluster(nodes), training("elastic", 2, 4, 4))[0].Job()
	starving := rigid("starving", 2)
	starving.Status.Grant = &status.Grant{EnqueueTime: metav1.NewTime(Epoch().Add(-time.Hour))}

	decisions := queue.Decide(queue.Snapshot{Now: Epoch(), Nodes: nodes, Jobs: []jobs.Job{starving, elastic}}, queue.Options{}).Decisions
	if decisions[0].Owner.Name != "elastic" || workersOf(decisions[0].Grant) != "0-1@a" {
		t.Errorf("got %+v", decisions)
	}
}
