package gang_test

import (
	"fmt"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/gang"
	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobset"
	. "github.com/jobkit/jobkit/jobs/jobstest"
)

func launcherAfterWorkers(scheduler gang.Scheduler) jobs.Job {
	role := func(n int32) jobs.ReplicaSpec { return fixture.Limited(Replicas(n, jobs.RestartNever), "cpu", "1") }
	job := NewJob(Specs{"Launcher": role(1), "Worker": role(2)}, jobs.RunPolicy{StartOrder: []jobs.Dependency{{Role: "Launcher", After: "Worker"}}})
	job.Plugins = append(job.Plugins, scheduler)
	return job
}

// wantSpecs checks the specs of all of a job's PodGroups.
func wantSpecs(want string) Step {
	return func(run *Run) error {
		var specs []string
		for _, object := range run.Objects() {
			if podGroup, is := object.(*unstructured.Unstructured); is {
				specs = append(specs, fmt.Sprint(podGroup.Object["spec"]))
			}
		}
		if len(specs) != 1 || !strings.Contains(specs[0], want) {
			return fmt.Errorf("want one PodGroup with %s, got %q", want, specs)
		}
		return nil
	}
}

func TestWorkersReserveRoomForTheLauncherThatFollows(t *testing.T) {
	Play(t, launcherAfterWorkers(gang.Volcano()), wantSpecs("minMember:2 minResources:map[cpu:3]"))
}

func TestVolcanoCountsSucceededPodsItself(t *testing.T) {
	job := NewJob(Specs{"Worker": Replicas(3, jobs.RestartNever)}, jobs.RunPolicy{})
	job.Plugins = append(job.Plugins, gang.Volcano())
	Play(t, job, Start(), Exit("worker-0", 0), Preempt("worker-1"), wantSpecs("minMember:3"), Remove("worker-0"), wantSpecs("minMember:2"))
}

func TestAGangShrinksWithTheCompletionsThatAreLeft(t *testing.T) {
	workers := fixture.Replicated("a", 1)
	workers.Template.Spec.Parallelism = ptr.To[int32](4)
	workers.Template.Spec.Completions = ptr.To[int32](10)
	job := fixture.JobSet(jobset.Spec{ReplicatedJobs: []jobset.ReplicatedJob{workers}})
	for succeeded, want := range map[int32]int64{0: 4, 6: 4, 8: 2, 9: 1} {
		batch := &batchv1.Job{Spec: workers.Template.Spec, Status: batchv1.JobStatus{Succeeded: succeeded}}
		wiring, err := gang.SchedulerPlugins().Wire(jobs.Topology{Job: job, Children: []jobs.Child{{Role: "a", Object: batch}}})
		if err != nil {
			t.Fatal(err)
		}
		podGroup := wiring.Resources[0].Object.(*unstructured.Unstructured)
		wiring.Resources[0].Fill(podGroup)
		if got, _, _ := unstructured.NestedInt64(podGroup.Object, "spec", "minMember"); got != want {
			t.Errorf("after %d of 10 completions, the gang has %d, want %d", succeeded, got, want)
		}
	}
}

func TestOnlyMPIOperatorsGroupsMoveToAnotherQueue(t *testing.T) {
	inQueue := func(name string) Step {
		return Edit(func(job *jobs.Job) { job.Policy.SchedulingPolicy = &jobs.SchedulingPolicy{Queue: name} })
	}
	for moves, want := range map[bool]string{false: "queue:day", true: "queue:night"} {
		job := launcherAfterWorkers(gang.Volcano())
		job.Dialect.MovesQueue = moves
		Play(t, job, inQueue("day"), inQueue("night"), wantSpecs(want))
	}
}

func TestAFieldThatTheSchedulerLacksIsWarnedOf(t *testing.T) {
	job := launcherAfterWorkers(gang.Volcano())
	job.Policy.SchedulingPolicy = &jobs.SchedulingPolicy{TopologyKey: "rack", DisruptionMode: jobs.DisruptAll}
	if got := Play(t, job).Status().Warnings; len(got) != 2 {
		t.Errorf("got %q", got)
	}
}
