package primitives

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/status"
)

// countedAnnotation has the number of a failed pod in the count of an operator that kept no state.
const countedAnnotation = "hpc.example.com/failure"

// stateInStatus is the state of a run that has none stored, as after kubectl replace or from such an operator.
func stateInStatus(run *MPIRun) lifecycle.State {
	state := lifecycle.State{StartTime: run.Status.StartTime, Failures: run.Status.Failures}
	if end := meta.FindStatusCondition(run.Status.Conditions, states.State(run.Status.Conditions)); states.Finished(run.Status.Conditions) {
		state.Phase = map[string]status.State{"Complete": status.Succeeded, "Failed": status.Failed}[end.Type]
		state.CompletionTime = &end.LastTransitionTime
	}
	return state
}

// dropCountedFailure has a pod whose failure such an operator has counted replaced at no further charge.
func dropCountedFailure(run *MPIRun, pod *corev1.Pod, replica *lifecycle.Replica) {
	if number, err := strconv.Atoi(pod.Annotations[countedAnnotation]); err == nil && number <= int(run.Status.Failures) {
		replica.Result = nil
		replica.Outdated = true
	}
}
