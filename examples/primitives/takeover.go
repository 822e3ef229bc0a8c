package primitives

import (
	"encoding/json"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/status"
)

const (
	// stateAnnotation holds the lifecycle's state, for which the CRD has no field.
	stateAnnotation = "hpc.example.com/lifecycle"
	// countedAnnotation has the number of a failed pod in the count of a run that has no such state.
	countedAnnotation = "hpc.example.com/failure"
)

// A storedState names its run, so that a copy of a run's manifest begins anew.
type storedState struct {
	UID types.UID `json:"uid"`
	lifecycle.State
}

// stateOf reads a run's state. If it has none, as after kubectl replace or from an operator that
// kept none, the state begins with what the status says.
func stateOf(run *MPIRun) (state lifecycle.State, found bool, err error) {
	var stored storedState
	if text := run.Annotations[stateAnnotation]; text != "" {
		if err := json.Unmarshal([]byte(text), &stored); err != nil {
			return state, false, fmt.Errorf("reading the annotation %s: %w: remove it", stateAnnotation, err)
		}
		if stored.UID == run.UID {
			return stored.State, true, nil
		}
	}
	state = lifecycle.State{StartTime: run.Status.StartTime, Failures: run.Status.Failures}
	if end := meta.FindStatusCondition(run.Status.Conditions, states.State(run.Status.Conditions)); states.Finished(run.Status.Conditions) {
		state.Phase = map[string]status.State{"Complete": status.Succeeded, "Failed": status.Failed}[end.Type]
		state.CompletionTime = &end.LastTransitionTime
	}
	return state, false, nil
}

// withoutCountedFailures is for a run that has no state. It keeps the failures that its status has
// counted already from being counted again, and has those pods replaced at no charge.
func withoutCountedFailures(run *MPIRun, all []corev1.Pod, replicas []lifecycle.Replica) {
	for i := range all {
		if number, err := strconv.Atoi(all[i].Annotations[countedAnnotation]); err == nil && number <= int(run.Status.Failures) {
			replicas[i].Result = nil
			replicas[i].Outdated = true
		}
	}
}

// setState puts a state in a run's annotation, and reports whether that has changed.
func setState(run *MPIRun, state lifecycle.State) (changed bool) {
	text, _ := json.Marshal(storedState{UID: run.UID, State: state}) // it has only plain fields
	changed = run.Annotations[stateAnnotation] != string(text)
	metav1.SetMetaDataAnnotation(&run.ObjectMeta, stateAnnotation, string(text))
	return changed
}
