package primitives

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
)

// surveyed is what a run's pods show.
type surveyed struct {
	progress  []policy.Progress
	incidents []policy.Incident
	missing   []replica
	// failed pods count against the backoff limit, and disrupted ones do not.
	failed, disrupted []*corev1.Pod
	// unwanted are the pods with no index of their own, as after a create that was repeated.
	unwanted []*corev1.Pod
	// waiting quotes what keeps some pod from running.
	waiting string
}

func survey(run *MPIRun, all []corev1.Pod) (surveyed, error) {
	var seen surveyed
	for _, role := range []policy.Progress{{Role: launcher, Replicas: 1}, {Role: worker, Replicas: run.Spec.Workers}} {
		ofRole := slices.DeleteFunc(slices.Clone(all), func(pod corev1.Pod) bool { return pod.Labels[roleLabel] != role.Role })
		sorted, err := pods.Sort(ofRole, role.Replicas, pods.IndexLabel(indexLabel))
		if err != nil {
			return surveyed{}, err
		}
		seen.unwanted = slices.Concat(seen.unwanted, sorted.Duplicates, sorted.Surplus)
		for index, pod := range sorted.ByIndex {
			seen.add(&role, int32(index), pod)
		}
		seen.progress = append(seen.progress, role)
	}
	return seen, nil
}

// add takes in one index of a role, whose pod may be nil.
func (s *surveyed) add(role *policy.Progress, index int32, pod *corev1.Pod) {
	result, ended := pods.Ending(pod, mainContainer)
	switch {
	case pod == nil:
		s.missing = append(s.missing, replica{role.Role, index})
	case !ended && pods.Ready(pod):
		role.Ready++
	case !ended:
		if why := pods.Waiting(pod); why != "" {
			s.waiting = pod.Name + ": " + why
		}
	case result.Outcome == pods.Success:
		role.Succeeded = append(role.Succeeded, policy.Finish{Index: index, Time: result.Time})
	default:
		verdict := policy.Judge(role.Role, result, policy.RestartExitCode, policy.Rules{})
		s.incidents = append(s.incidents, policy.Incident{Name: pod.Name, Role: role.Role, Index: index, Result: result, Verdict: verdict})
		if verdict.Counted {
			s.failed = append(s.failed, pod)
		} else {
			s.disrupted = append(s.disrupted, pod)
		}
	}
}
