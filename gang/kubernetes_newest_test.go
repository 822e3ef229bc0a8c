//go:build newest

package gang_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	schedulingv1beta1 "k8s.io/api/scheduling/v1beta1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/jobkit/jobkit/gang"
	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

func TestKubernetesChangesOnlyMinCount(t *testing.T) {
	job := NewJob(Specs{"Worker": Replicas(2, "")}, jobs.RunPolicy{SchedulingPolicy: &jobs.SchedulingPolicy{PriorityClass: "first"}})
	job.Plugins = []jobs.Plugin{gang.Kubernetes()}
	run := Play(t, job, Scale("Worker", 3), Edit(func(j *jobs.Job) { j.Policy.SchedulingPolicy = &jobs.SchedulingPolicy{PriorityClass: "second"} }))

	var got schedulingv1beta1.PodGroup
	if err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(fixture.Find[*unstructured.Unstructured](run.Objects()).Object, &got, true); err != nil {
		t.Fatal(err)
	}
	want := schedulingv1beta1.PodGroupSpec{PriorityClassName: "first"}
	want.SchedulingPolicy.Gang = &schedulingv1beta1.GangSchedulingPolicy{MinCount: 3}
	if diff := cmp.Diff(want, got.Spec); diff != "" || got.GroupVersionKind() != schedulingv1beta1.SchemeGroupVersion.WithKind("PodGroup") {
		t.Error(got.APIVersion, diff)
	}
	if spec := run.Pod("worker-2").Spec; *spec.SchedulingGroup.PodGroupName != "j" || spec.SchedulerName != "" {
		t.Errorf("got %v and %q", spec.SchedulingGroup, spec.SchedulerName)
	}
}

func TestKubernetesGivesAGangOnePriority(t *testing.T) {
	job := launcherAfterWorkers(gang.Kubernetes())
	job.Policy.SchedulingPolicy = &jobs.SchedulingPolicy{PriorityClass: "high"}
	run := Play(t, job, Start(), wantSpecs("priorityClassName:high"))
	for _, name := range []string{"launcher", "worker"} {
		if got := run.Pod(name + "-0").Spec.PriorityClassName; got != "high" {
			t.Errorf("the %s has the class %q", name, got)
		}
	}

	job.Role("Worker").Template.Spec.PriorityClassName = "low"
	Play(t, job, Want(status.Stalled, "priorityClassName", `must be "high" or unset`))
}

func TestKubernetesFillsItsOwnGoType(t *testing.T) {
	var native schedulingv1beta1.PodGroup
	err := gang.Kubernetes().FillObject(&native, gang.Group{MinMember: 3, PriorityClass: "high"})
	if err != nil || native.Spec.SchedulingPolicy.Gang.MinCount != 3 || native.Spec.PriorityClassName != "high" {
		t.Errorf("got %+v and %v", native.Spec, err)
	}
}

func TestKubernetesTakesTopologyAndDisruptionMode(t *testing.T) {
	var native schedulingv1beta1.PodGroup
	if err := gang.Kubernetes().FillObject(&native, gang.Group{MinMember: 3, TopologyKey: "example.com/rack", DisruptionMode: jobs.DisruptAll}); err != nil {
		t.Fatal(err)
	}
	want := schedulingv1beta1.PodGroupSpec{
		SchedulingPolicy:      native.Spec.SchedulingPolicy,
		SchedulingConstraints: &schedulingv1beta1.PodGroupSchedulingConstraints{Topology: []schedulingv1beta1.TopologyConstraint{{Key: "example.com/rack"}}},
		DisruptionMode:        &schedulingv1beta1.DisruptionMode{All: &schedulingv1beta1.AllDisruptionMode{}},
	}
	if diff := cmp.Diff(want, native.Spec); diff != "" {
		t.Error(diff)
	}
}
