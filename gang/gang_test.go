package gang_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	"pgregory.net/rapid"

	"github.com/jobkit/jobkit/gang"
	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

func Example() {
	limits := corev1.ResourceList{"nvidia.com/gpu": resource.MustParse("2")}
	worker := &corev1.PodSpec{Containers: []corev1.Container{{Resources: corev1.ResourceRequirements{Limits: limits}}}}
	group := gang.Size(gang.Member{Pod: worker, Count: 4})
	group.Queue = "research"

	podGroup := &unstructured.Unstructured{}
	gang.Volcano().Fill(podGroup, group)
	fmt.Println(podGroup.Object["spec"])
	// Output: map[minMember:4 minResources:map[nvidia.com/gpu:8] queue:research]
}

// Another scheduler is a value.
func ExampleScheduler() {
	job := NewJob(Specs{"Worker": Replicas(2, "")}, jobs.RunPolicy{})
	job.Plugins = append(job.Plugins, gang.Scheduler{
		Name: "herd",
		Kind: schema.GroupVersionKind{Group: "herd.example.com", Version: "v1", Kind: "Herd"},
		Fill: func(herd *unstructured.Unstructured, group gang.Group) {
			_ = unstructured.SetNestedField(herd.Object, int64(group.MinMember), "spec", "size")
		},
		Join: func(pod *corev1.Pod, group, _ string) { pod.Labels["herd.example.com/name"] = group },
	})

	plan, _ := jobs.Decide(job, jobs.Snapshot{})
	fmt.Println(plan.Ensure[1].Object.(*unstructured.Unstructured).Object["spec"], plan.Create[0].GetLabels()["herd.example.com/name"])
	// Output: map[size:2] j
}

func describe(groups []gang.Group) string {
	var parts []string
	for _, g := range groups {
		parts = append(parts, fmt.Sprintf("%s: %d pods, %s CPUs", g.Name, g.MinMember, g.MinResources.Cpu()))
	}
	return strings.Join(parts, "; ")
}

func TestSizeAndResources(t *testing.T) {
	available := func(n int32) func(*jobs.Job) {
		return func(j *jobs.Job) { j.Policy.SchedulingPolicy.MinAvailable = &n }
	}
	staged := func(j *jobs.Job) { j.Policy.StartOrder = []jobs.Dependency{{Role: "A", After: "B"}} }
	elastic := func(j *jobs.Job) { j.Roles[1].MinReplicas = 2 }
	done := func(a, b status.Indexes) func(*jobs.Job) {
		return func(j *jobs.Job) {
			j.Status.ReplicaStatuses = map[string]status.Replicas{"A": {SucceededIndexes: a}, "B": {SucceededIndexes: b}}
		}
	}
	type edits = []func(*jobs.Job)
	for want, edits := range map[string]edits{
		"j: 5 pods, 41 CPUs":                      {},
		"j: 2 pods, 11 CPUs":                      {available(2)},
		"j: 2 pods, 20 CPUs":                      {available(2), func(j *jobs.Job) { j.Roles[1].Template.Spec.PriorityClassName = "high" }},
		"j: 5 pods, 45 CPUs":                      {elastic, func(j *jobs.Job) { j.Roles[0].Template.Spec.Overhead = fixture.Resources("cpu", "4") }},
		"j: 1 pods, 10 CPUs":                      {elastic, done("0", "0-2,9")},
		"j-a: 1 pods, 1 CPUs; j: 4 pods, 40 CPUs": {staged, available(5)},
		"j-a: 1 pods, 1 CPUs; j: 4 pods, 7 CPUs":  {staged, func(j *jobs.Job) { j.Policy.SchedulingPolicy.MinResources = fixture.Resources("cpu", "7") }},
		"j: 13 pods, 121 CPUs":                    {func(j *jobs.Job) { j.Roles[1].PodsPerReplica = 3 }},
		"j: 1 pods, 4100m CPUs": {available(1), func(j *jobs.Job) {
			spec := &j.Roles[0].Template.Spec
			spec.Overhead = fixture.Resources("cpu", "100m")
			spec.InitContainers = []corev1.Container{
				{RestartPolicy: ptr.To(corev1.ContainerRestartPolicyAlways), Resources: corev1.ResourceRequirements{Requests: fixture.Resources("cpu", "1")}},
				{Resources: corev1.ResourceRequirements{Limits: fixture.Resources("cpu", "3")}},
			}
		}},
		"j: 1 pods, 6 CPUs": {available(1), func(j *jobs.Job) {
			j.Roles[0].Template.Spec.Resources = &corev1.ResourceRequirements{Requests: fixture.Resources("cpu", "6")}
		}},
	} {
		job := NewJob(Specs{"A": fixture.Limited(Replicas(1, ""), "cpu", "1"), "B": fixture.Limited(Replicas(4, ""), "cpu", "10")},
			jobs.RunPolicy{SchedulingPolicy: &jobs.SchedulingPolicy{}})
		for _, edit := range edits {
			edit(&job)
		}
		if got := describe(gang.ByStage(job, map[string]int32{"high": 10})); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAPodGroupGetsTheJobsAnnotations(t *testing.T) {
	job := NewJob(Specs{"Worker": Replicas(2, "")}, jobs.RunPolicy{})
	job.Plugins = []jobs.Plugin{gang.Volcano()}
	job.Annotations = map[string]string{"scheduling.volcano.sh/queue-name": "research", corev1.LastAppliedConfigAnnotation: "{}"}
	group := fixture.Find[*unstructured.Unstructured](Play(t, job).Objects())
	queue, _, _ := unstructured.NestedString(group.Object, "spec", "queue")
	if got := group.GetAnnotations(); queue != "research" || got["scheduling.volcano.sh/queue-name"] != "research" || got[corev1.LastAppliedConfigAnnotation] != "" {
		t.Errorf("got %v", group)
	}
}

func TestVolcanoHoldsPodsAndTheDeadlineUntilAdmission(t *testing.T) {
	job := NewJob(Specs{"Worker": Replicas(2, "")}, jobs.RunPolicy{ActiveDeadlineSeconds: ptr.To[int64](60)})
	job.Plugins = []jobs.Plugin{gang.Volcano()}
	job.Roles[0].Template.Spec.SchedulerName = "mine"
	run := NewCluster(Options{}).Submit(job)
	waits := Together(Want(status.Reconciling, gang.ReasonNotAdmitted), WantChildren())
	if err := run.Do(Wait(time.Hour), waits, Start(), Start(), Want(status.Running), Suspend(), Resume(), waits, Start()); err != nil {
		t.Fatal(err)
	}
	warnings := slices.DeleteFunc(run.Events(), func(e jobs.Event) bool { return !e.Warning })
	if pod := run.Pod("worker-1"); pod.Spec.SchedulerName != "mine" || pod.Annotations["volcano.sh/task-spec"] != "worker" || len(warnings) != 1 {
		t.Errorf("got %s, %v and %v", pod.Spec.SchedulerName, pod.Annotations, warnings)
	}
}

func TestFillKeepsWhatOthersSet(t *testing.T) {
	stored := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{
		"queue": "theirs", "networkTopology": "soft", "minResources": map[string]any{"memory": "1Gi"},
	}}}
	gang.Volcano().Fill(stored, gang.Group{MinMember: 2, Queue: "ours", MinResources: fixture.Resources("cpu", "1")})
	if got := fmt.Sprint(stored.Object["spec"]); got != "map[minMember:2 minResources:map[cpu:1] networkTopology:soft queue:theirs]" {
		t.Errorf("got %s", got)
	}
}

// schedule starts a group's pods only if enough of them exist, as a gang scheduler does.
func schedule(run *Run) (startable []string) {
	for _, object := range run.Objects() {
		group, ok := object.(*unstructured.Unstructured)
		if !ok {
			continue
		}
		var alive int64
		var pending []string
		for _, child := range run.Children() {
			if child.Active && child.Object.GetLabels()["scheduling.x-k8s.io/pod-group"] == group.GetName() {
				if alive++; !child.Ready {
					pending = append(pending, strings.TrimPrefix(child.Object.GetName(), "j-"))
				}
			}
		}
		if size, _, _ := unstructured.NestedInt64(group.Object, "spec", "minMember"); alive >= size {
			startable = append(startable, pending...)
		}
	}
	return startable
}

func TestAnAcceptedJobsGangCanAlwaysAssemble(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		names := []string{"a", "b", "c", "d"}[:rapid.IntRange(1, 4).Draw(t, "roles")]
		specs, policy := Specs{}, jobs.RunPolicy{SchedulingPolicy: &jobs.SchedulingPolicy{MinAvailable: rapid.Ptr(rapid.Int32Range(0, 6), true).Draw(t, "minAvailable")}}
		for _, name := range names {
			specs[name] = Replicas(rapid.Int32Range(0, 3).Draw(t, "replicas"), "")
			if after := rapid.SampledFrom(names).Draw(t, "after"); after != name && rapid.Bool().Draw(t, "waits") {
				policy.StartOrder = append(policy.StartOrder, jobs.Dependency{Role: name, After: after, Until: rapid.SampledFrom([]jobs.Milestone{jobs.Ready, jobs.Complete}).Draw(t, "until")})
			}
		}
		job := NewJob(specs, policy)
		job.Roles[0].MinReplicas, job.Plugins = rapid.Int32Range(0, 3).Draw(t, "min"), []jobs.Plugin{gang.SchedulerPlugins()}
		if len(jobs.Validate(job)) > 0 {
			t.Skip("not accepted")
		}

		run, losses := NewCluster(Options{}).Submit(job), 2
		for step := Wait(0); ; {
			if err := run.Do(step, Wait(time.Minute)); err != nil {
				t.Fatal(err)
			}
			startable, running := schedule(run), run.Awaited()
			switch pending := slices.ContainsFunc(run.Children(), func(c jobs.Child) bool { return c.Active && !c.Ready }); {
			case run.Status().Is(status.Succeeded):
				return
			case len(startable) > 0:
				step = Start(startable...)
			case pending || len(running) == 0:
				t.Fatalf("a gang cannot assemble: %v", run.Do(Want(status.Succeeded)))
			case losses > 0 && rapid.Bool().Draw(t, "loses"):
				step, losses = Preempt(rapid.SampledFrom(running).Draw(t, "pod")), losses-1
			default:
				step = Exit(rapid.SampledFrom(running).Draw(t, "pod"), 0)
			}
		}
	})
}

func TestIncompleteInputIsNoPanic(t *testing.T) {
	job := NewJob(Specs{"Worker": Replicas(2, "")}, jobs.RunPolicy{})
	job.Plugins = []jobs.Plugin{gang.Scheduler{Name: "half"}}
	if _, err := jobs.Decide(job, jobs.Snapshot{}); !strings.Contains(fmt.Sprint(err), "needs Kind, Fill and Join") {
		t.Errorf("got %v", err)
	}
	if groups := gang.ByStage(jobs.Job{Roles: []jobs.Role{{Name: "w", Replicas: 3}}}, nil); groups[0].MinMember != 3 {
		t.Errorf("without a template, got %v", groups)
	}
}
