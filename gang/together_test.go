package gang_test

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/jobkit/jobkit/gang"
	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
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
