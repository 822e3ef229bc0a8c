package gang_test

import (
	"fmt"
	"testing"

	"github.com/jobkit/jobkit/gang"
	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

func TestKAIsGroupHasTheWholeGang(t *testing.T) {
	run := Play(t, launcherAfterWorkers(gang.KAI()), wantSpecs("map[minMember:3 priorityClassName:train queue:default-queue]"))
	pod := run.Pod("worker-1")
	if got := fmt.Sprint(pod.Spec.SchedulerName, " ", pod.Annotations); got != "kai-scheduler map[kai.scheduler/skip-podgrouper:true pod-group-name:j]" {
		t.Errorf("got %s", got)
	}
}

func TestKAIsOwnLabelsAndAnnotationsReachTheGroup(t *testing.T) {
	job := launcherAfterWorkers(gang.KAI())
	job.Role("Worker").Template.Labels = map[string]string{"kai.scheduler/queue": "pods", "priorityClassName": "build"}
	job.Labels = map[string]string{"kai.scheduler/queue": "team", "kai.scheduler/preemptibility": "preemptible"}
	job.Policy.SchedulingPolicy = &jobs.SchedulingPolicy{TopologyKey: "zone"}
	Play(t, job, Want(status.Stalled, "kai.scheduler/topology]: Required"))

	job.Annotations = map[string]string{"kai.scheduler/topology": "hall", "kai.scheduler/topology-preferred-placement": "rack"}
	Play(t, job, wantSpecs("preemptibility:preemptible priorityClassName:build queue:team topologyConstraint:map[preferredTopologyLevel:rack requiredTopologyLevel:zone topology:hall]"))
}
