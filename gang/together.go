package gang

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/status"
)

// groupsOf returns the gangs that the plugin keeps. Roles that run at the same time are one
// gang, even if some wait for others to be ready. Otherwise two jobs could each have their
// workers admitted, and neither its launcher.
func (s Scheduler) groupsOf(t jobs.Topology) []Group {
	together := partition(t.Job, func(role jobs.Role) string { return completionsAwaited(t.Job, role.Name) })
	if s.hasGroupsByStage(t, together) {
		together = stages(t.Job)
	}
	var groups []Group
	for _, stage := range together {
		if stage.hasReplicas() {
			groups = append(groups, s.groupOf(t, stage))
		}
	}
	return groups
}

// hasGroupsByStage reports whether the job has a PodGroup for a single stage, as an earlier
// release made them. Its pods name that group, so the job keeps it until it starts anew.
func (s Scheduler) hasGroupsByStage(t jobs.Topology, together []stage) bool {
	return slices.ContainsFunc(stages(t.Job), func(single stage) bool {
		name := single.groupName(t.Job)
		started := slices.ContainsFunc(single.roles, func(role jobs.Role) bool { return t.Job.Status.ReplicaStatuses[role.Name].Started })
		return started && t.Object(s.Kind, name) != nil && !slices.ContainsFunc(together, func(other stage) bool { return other.groupName(t.Job) == name })
	})
}

func (s Scheduler) groupOf(t jobs.Topology, stage stage) Group {
	size := sizing{priorities: t.Priorities}
	// A gang cannot count pods that are made only once it runs. Where raising its size would
	// cost it its admission, it never counts them, and only reserves their resources.
	size.counts = func(role jobs.Role) bool {
		started := t.Job.Status.ReplicaStatuses[role.Name].Started
		return (started && !s.reserves) || !waitsWithin(t.Job, stage, role.Name)
	}
	stored, _ := t.Object(s.Kind, stage.groupName(t.Job)).(*unstructured.Unstructured)
	if !s.reserves {
		size.spent = spentPods(t)
	}
	if !s.reserves || stored == nil {
		return groupOf(t.Job, stage, size)
	}

	placed, succeeded, unplaced := tally(t, stage)
	if admitted, _ := s.Admits(stored); !admitted {
		// A gang that has lost a pod must be admitted again. Its queue would count the pods
		// that it still has twice, and a full queue would then never take it back.
		size.placed = placed
	}
	withoutSucceeded := groupOf(t.Job, stage, size)
	if len(succeeded) == 0 {
		return withoutSucceeded
	}
	// An earlier release left succeeded pods out. That does no harm until a pod needs a place.
	refilled := stored.DeepCopy()
	s.Fill(refilled, withoutSucceeded)
	if !unplaced && equality.Semantic.DeepEqual(stored, refilled) {
		return withoutSucceeded
	}
	size.succeeded = succeeded
	return groupOf(t.Job, stage, size)
}

// spentPods counts the pods that batch Jobs no longer run, because fewer completions are left than they could run at once.
// Their last pods would otherwise wait for ever for peers that have finished.
func spentPods(t jobs.Topology) map[string]int64 {
	spent := map[string]int64{}
	for i := range t.Children {
		child := &t.Children[i]
		batch, isBatch := child.Object.(*batchv1.Job)
		if !isBatch || child.Result != nil {
			continue
		}
		atOnce := podspec.PodsAtOnce(&batch.Spec)
		done := batch.Status.Succeeded + status.Indexes(ptr.Deref(batch.Status.FailedIndexes, "")).Len()
		left := max(ptr.Deref(batch.Spec.Completions, atOnce)-done, 0)
		spent[child.Role] += int64(max(atOnce-left, 0))
	}
	return spent
}

// tally counts each role's children that hold a place, and those that have succeeded and
// still exist. It also reports whether any replica of the stage has yet to be placed.
func tally(t jobs.Topology, stage stage) (placed, succeeded map[string]int32, unplaced bool) {
	placed, succeeded = map[string]int32{}, map[string]int32{}
	for i := range t.Children {
		switch child := &t.Children[i]; {
		case child.Deleting:
		case child.Result != nil && child.Result.Outcome == pods.Success:
			succeeded[child.Role]++
		case child.Result == nil && (child.Node != "" || child.Ready):
			placed[child.Role]++
		}
	}
	unplaced = slices.ContainsFunc(stage.roles, func(role jobs.Role) bool {
		return placed[role.Name]+succeededIn(t.Job, role) < role.Size()
	})
	return placed, succeeded, unplaced
}

// awaitedBy returns each dependency that a role has, directly or through the roles that it waits for.
func awaitedBy(job jobs.Job, role string) []jobs.Dependency {
	var awaited []jobs.Dependency
	visited := sets.New(strings.ToLower(role))
	for queue := []string{role}; len(queue) > 0; queue = queue[1:] {
		for _, dependency := range job.Policy.StartOrder {
			if !strings.EqualFold(dependency.Role, queue[0]) {
				continue
			}
			awaited = append(awaited, dependency)
			if after := strings.ToLower(dependency.After); !visited.Has(after) {
				visited.Insert(after)
				queue = append(queue, after)
			}
		}
	}
	return awaited
}

// completionsAwaited names the roles that must have finished before a role starts. Roles
// with the same answer run at the same time.
func completionsAwaited(job jobs.Job, role string) string {
	finished := sets.New[string]()
	for _, dependency := range awaitedBy(job, role) {
		if cmp.Or(dependency.Until, jobs.Ready) == jobs.Complete {
			finished.Insert(strings.ToLower(dependency.After))
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(finished)), ",")
}

// waitsWithin reports whether a role waits for the replicas of another role of the same stage.
func waitsWithin(job jobs.Job, stage stage, role string) bool {
	return slices.ContainsFunc(awaitedBy(job, role), func(dependency jobs.Dependency) bool {
		return slices.ContainsFunc(stage.roles, func(other jobs.Role) bool { return strings.EqualFold(other.Name, dependency.After) && other.Size() > 0 })
	})
}
