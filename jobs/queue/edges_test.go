package queue_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobset"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/jobs/queue"
	"github.com/jobkit/jobkit/status"
)

// placed describes the first job's grant after one decision.
func placed(snapshot queue.Snapshot) string {
	snapshot.Now = cmp.Or(snapshot.Now, Epoch())
	return describeGrant(grantOf(queue.Decide(snapshot, queue.Options{}), snapshot.Jobs[0].Owner.Name))
}

// admitted gives a job the grant that it gets alone on some nodes, and starts it.
func admitted(job jobs.Job, nodes []*corev1.Node) jobs.Job {
	job.Status.Grant = grantOf(queue.Decide(queue.Snapshot{Now: Epoch(), Nodes: nodes, Jobs: []jobs.Job{job}}, queue.Options{}), job.Owner.Name)
	job.Status = job.Status.Start(Epoch())
	job.Status.ReplicaStatuses = map[string]status.Replicas{}
	for _, role := range job.Roles {
		job.Status.ReplicaStatuses[role.Name] = status.Replicas{Started: true}
	}
	return job
}

func TestWhatAJobNeedsToStart(t *testing.T) {
	const tooLarge = "TooLarge its minimum would not fit the no"
	huge := corev1.ResourceRequirements{Limits: fixture.Resources(fixture.GPU, "3")}
	for name, c := range map[string]struct {
		edit func(*jobs.Job)
		want string
	}{
		"its minimum is enough": {func(*jobs.Job) {}, "P0@a W0-1@a"},
		"a success rule raises that": {func(job *jobs.Job) {
			job.Policy.SuccessRules = []jobs.SuccessRule{{Roles: []string{"Worker"}, AtLeast: ptr.To[int32](3)}}
		}, tooLarge},
		"an init container counts": {func(job *jobs.Job) { job.Roles[1].Template.Spec.InitContainers = []corev1.Container{{Resources: huge}} }, tooLarge},
		"so does a later stage": {func(job *jobs.Job) {
			job.Roles[0].Template.Spec.Containers[0].Resources = huge
			job.Policy.StartOrder = []jobs.Dependency{{Role: "PS", After: "Worker", Until: jobs.Complete}}
		}, tooLarge},
		"a vast request is no overflow":     {func(job *jobs.Job) { job.Roles[0].Template.Spec.Overhead = fixture.Resources("cpu", "7Ei") }, tooLarge},
		"a role with no template gets none": {func(job *jobs.Job) { job.Roles[0].Template = nil }, ""},
		"nor does a negative size":          {func(job *jobs.Job) { job.Roles[0].Replicas = -1 }, ""},
		"nor another controller's job":      {func(job *jobs.Job) { job.Policy.ManagedBy = "example.com/other" }, ""},
		"nor a job of two kinds of child":   {func(job *jobs.Job) { job.Roles[0].RunAs = fixture.AsBatchJob() }, ""},
	} {
		job := training("j", 1, 4, 4)
		c.edit(&job)
		if got := placed(queue.Snapshot{Nodes: gpuNodes(2), Jobs: []jobs.Job{job}}); got != c.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestWhichScopesOfAQuotaCoverAPod(t *testing.T) {
	class := func(operator corev1.ScopeSelectorOperator) corev1.ResourceQuotaSpec {
		scope := corev1.ScopedResourceSelectorRequirement{ScopeName: corev1.ResourceQuotaScopePriorityClass, Operator: operator, Values: []string{"high"}}
		return corev1.ResourceQuotaSpec{ScopeSelector: &corev1.ScopeSelector{MatchExpressions: []corev1.ScopedResourceSelectorRequirement{scope}}}
	}
	only := func(scope corev1.ResourceQuotaScope) corev1.ResourceQuotaSpec {
		return corev1.ResourceQuotaSpec{Scopes: []corev1.ResourceQuotaScope{scope}}
	}
	for covers, specs := range map[bool][]corev1.ResourceQuotaSpec{
		true:  {only("NotTerminating"), only("NotBestEffort"), class("NotIn"), class("DoesNotExist")},
		false: {only("Terminating"), only("BestEffort"), only("CrossNamespacePodAffinity"), class("In"), class("Exists")},
	} {
		for _, spec := range specs {
			quota := poorQuota("pods", "0")
			quota.Spec.Scopes, quota.Spec.ScopeSelector = spec.Scopes, spec.ScopeSelector
			got := placed(queue.Snapshot{Nodes: gpuNodes(2), Jobs: []jobs.Job{poor(rigid("j", 1))}, Quotas: []*corev1.ResourceQuota{quota}})
			if strings.Contains(got, "quota") != covers {
				t.Errorf("under %+v, got %q", spec, got)
			}
		}
	}
}

func TestWhenAJobHasSettled(t *testing.T) {
	at := ptr.To(metav1.NewTime(Epoch()))
	finished := status.Job{}.Enter(status.Succeeded, "Done", "", Epoch())
	with := func(grant status.Grant, active int32) status.Job {
		s := finished
		s.Grant, s.ReplicaStatuses = &grant, map[string]status.Replicas{"Worker": {Active: active}}
		return s
	}
	for name, c := range map[string]struct {
		status status.Job
		after  time.Duration
		want   bool
	}{
		"it has not finished":        {status.Job{}, time.Hour, false},
		"it never had a grant":       {finished, 0, true},
		"it still has its place":     {with(status.Grant{}, 0), time.Hour, false},
		"it still has a pod":         {with(status.Grant{FinishTime: at}, 1), time.Hour, false},
		"it never ran":               {with(status.Grant{FinishTime: at}, 0), 0, true},
		"others wait for it to grow": {with(status.Grant{FinishTime: at, ChangeTime: at}, 0), 59 * time.Second, false},
		"that wait is over":          {with(status.Grant{FinishTime: at, ChangeTime: at}, 0), time.Minute, true},
	} {
		if got := queue.Settled(c.status, queue.Options{}, Epoch().Add(c.after)); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestAJobSetsGrantFollowsItsPods(t *testing.T) {
	replicated := fixture.Replicated("w", 1)
	replicated.Template.Spec.Parallelism, replicated.Template.Spec.Completions = ptr.To[int32](2), ptr.To[int32](2)
	replicated.Template.Spec.Template.Spec.Containers[0].Resources.Limits = fixture.Resources(fixture.GPU, "1")
	set := fixture.JobSet(jobset.Spec{ReplicatedJobs: []jobset.ReplicatedJob{replicated}})
	nodes := gpuNodes(2, 2)
	running := admitted(set, nodes)
	invalid := running
	invalid.Status = invalid.Status.Enter(status.Stalled, status.ReasonInvalidSpec, "", Epoch())
	blocked := running
	blocked.Status = blocked.Status.Enter(status.Reconciling, status.ReasonChildWaiting, "no image", Epoch())
	podOn := func(node, owner string) *corev1.Pod {
		pod := foreignPod(node, fixture.GPU, "1")
		pod.Namespace, pod.Name, pod.Labels = "default", owner+"-"+node, map[string]string{"jobset.sigs.k8s.io/jobset-name": "j"}
		pod.OwnerReferences = []metav1.OwnerReference{{Kind: "Job", Name: owner, Controller: ptr.To(true)}}
		return pod
	}
	type all = []*corev1.Pod
	for name, c := range map[string]struct {
		job  jobs.Job
		pods all
		want string
	}{
		"they are where it said":                {running, all{podOn("a", "j-w-0")}, "w0-1@a"},
		"the scheduler has put one elsewhere":   {running, all{podOn("a", "j-w-0"), podOn("b", "j-w-0")}, "w0@a w1@b"},
		"another Job's pod has the set's label": {running, all{podOn("b", "other")}, "w0-1@a"},
		"the set has lost its status":           {set, all{podOn("b", "j-w-0")}, "w0-1@b"},
		"it is invalid, and keeps one pod":      {invalid, all{podOn("a", "j-w-0")}, "w0@a w1@"},
		"its pods cannot start":                 {blocked, nil, "Queued it gave up room that it could no"},
	} {
		if got := placed(queue.Snapshot{Now: Epoch().Add(2 * time.Minute), Nodes: nodes, Jobs: []jobs.Job{c.job}, Pods: c.pods}); got != c.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestHowLongAJobMayKeepRoomThatItDoesNotUse(t *testing.T) {
	nodes := gpuNodes(4)
	for reason, patience := range map[string]time.Duration{status.ReasonInvalidSpec: 5 * time.Second, status.ReasonRefused: 5 * time.Second, status.ReasonPluginFailed: time.Minute} {
		job := admitted(rigid("j", 2), nodes)
		job.Status = job.Status.Enter(status.Stalled, reason, "", Epoch())
		snapshot := queue.Snapshot{Now: Epoch(), Nodes: nodes, Jobs: []jobs.Job{job}}
		wait := queue.Decide(snapshot, queue.Options{}).RequeueAfter
		if snapshot.Now = Epoch().Add(wait); wait != patience || strings.Contains(placed(snapshot), "@") {
			t.Errorf("with %s, it has %q after %s", reason, placed(snapshot), wait)
		}
	}

	job := admitted(rigid("j", 2), nodes)
	job.Status = job.Status.Enter(status.Reconciling, status.ReasonRefused, "", Epoch())
	first := grantedPods(job)[:1]
	first[0].CreationTimestamp = metav1.NewTime(Epoch().Add(time.Minute))
	if got := placed(queue.Snapshot{Now: Epoch().Add(time.Minute), Nodes: nodes, Jobs: []jobs.Job{job}, Pods: first}); got != "P0@a W0-1@a" {
		t.Errorf("while its pods are still being made, it has %q", got)
	}
}

func TestOnlySoManySpeedsAreRemembered(t *testing.T) {
	nodes := gpuNodes(2)
	job := admitted(training("j", 1, 2, 20), nodes)
	for size := range int32(12) {
		job.Status.Grant.Speeds = append(job.Status.Grant.Speeds, status.Speed{Replicas: 3 + size, Steps: 100, Seconds: int64(100 + size)})
	}
	job.Status.Grant.Mark = &status.Progress{Step: 1, Time: metav1.NewTime(Epoch().Add(time.Minute))}
	job.Status.Progress = &status.Progress{Step: 500, Time: metav1.NewTime(Epoch().Add(time.Hour))}
	snapshot := queue.Snapshot{Now: Epoch().Add(time.Hour), Nodes: nodes, Jobs: []jobs.Job{job}, Pods: grantedPods(job)}
	speeds := grantOf(queue.Decide(snapshot, queue.Options{Policy: queue.ShortestFirst}), "j").Speeds
	if len(speeds) != 12 || speeds[0].Replicas != 2 || speeds[1].Replicas != 4 {
		t.Errorf("the shortest measurement must make way for the new one, and there are %v", speeds)
	}
}

func TestAShareThatCannotBeReadIsNamed(t *testing.T) {
	for key, value := range map[string]string{"kubeshare/gpu_limit": "1.5", "kubeshare/gpu_mem": "1Gi"} {
		job := rigid("j", 1)
		job.Roles[1].Template.Spec.Containers[0].Resources.Limits = nil
		job.Roles[1].Template.Annotations = map[string]string{"kubeshare/gpu_request": "0.5", key: value}
		if errs := jobs.Validate(queue.AsSharePods(job)); !strings.Contains(fmt.Sprint(errs), key) {
			t.Errorf("want %s in %v", key, errs)
		}
	}
}
