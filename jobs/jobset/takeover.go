package jobset

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobkit/jobkit/status"
)

// lifecycle is the stored lifecycle status, or else what JobSet's own controller's status amounts to.
func (s Status) lifecycle() status.Job {
	if s.Lifecycle != nil {
		return *s.Lifecycle
	}
	job := status.Job{Restarts: s.Restarts, Failures: s.RestartsCountTowardsMax}
	for _, replicated := range s.ReplicatedJobsStatus {
		for _, counted := range replicated.JobRestartsCountTowardsMax {
			job.Failures += counted
		}
		if retired := retiredOf(replicated.JobRestarts); retired != nil {
			if job.ReplicaStatuses == nil {
				job.ReplicaStatuses = map[string]status.Replicas{}
			}
			job.ReplicaStatuses[replicated.Name] = status.Replicas{Retired: retired}
		}
	}
	// Stalled can only be our own report that the CRD drops the lifecycle field.
	for _, pair := range [...]struct {
		kind  string
		state status.State
	}{{string(status.Stalled), status.Stalled}, {completed, status.Succeeded}, {string(status.Failed), status.Failed}} {
		if c := meta.FindStatusCondition(s.Conditions, pair.kind); c != nil && c.Status == metav1.ConditionTrue {
			job = job.Enter(pair.state, c.Reason, c.Message, c.LastTransitionTime.Time)
		}
	}
	return job
}

func retiredOf(restarts []int32) []status.Retired {
	indexes := map[int32][]int32{}
	for index, count := range restarts {
		if count > 0 {
			indexes[count] = append(indexes[count], int32(index))
		}
	}
	var retired []status.Retired
	for _, count := range slices.Sorted(maps.Keys(indexes)) {
		retired = append(retired, status.Retired{Count: count, Indexes: status.IndexesOf(indexes[count]...)})
	}
	return retired
}
