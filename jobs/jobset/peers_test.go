package jobset_test

import (
	"testing"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobset"
	. "github.com/jobkit/jobkit/jobs/jobstest"
)

func TestAReplacedJobKeepsItsPeersNetwork(t *testing.T) {
	describe := func(subdomain string, replicas int32) jobs.Job {
		return fixture.JobSet(jobset.Spec{
			ReplicatedJobs: []jobset.ReplicatedJob{fixture.Replicated("a", replicas)},
			Network:        &jobset.Network{Subdomain: subdomain},
			Coordinator:    &jobset.Coordinator{ReplicatedJob: "a"},
			FailurePolicy:  &jobset.FailurePolicy{MaxRestarts: 1, Rules: []jobset.FailureRule{{Action: jobset.RestartJob}}},
		})
	}
	pod := Play(t, describe("old", 2), Redescribe(describe("new", 3)), Exit("a-1", 1), WantAttempt("a-1", 1)).Pod("a-1")
	if pod.Spec.Subdomain != "old" || pod.Labels["jobset.sigs.k8s.io/coordinator"] != "j-a-0-0.old" || pod.Annotations["jobset.sigs.k8s.io/global-replicas"] != "2" {
		t.Errorf("got %+v", pod)
	}
}
