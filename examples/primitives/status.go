package primitives

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobkit/jobkit/gang"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

// states are the condition types that the CRD has always had.
var states = status.Machine{Succeeded: "Complete", Others: []string{"Pending"}}

// A step is what one pass does, in the order of its fields.
type step struct {
	// number are the failed pods that get their number in the count.
	number []*corev1.Pod
	status MPIRunStatus
	delete []*corev1.Pod
	create []replica
	wait   time.Duration
}

// waitForGang is the step of a run that Volcano has not admitted.
func waitForGang(run *MPIRun, why string, now time.Time) step {
	conditions := states.Enter(run.Status.Conditions, "Pending", gang.ReasonNotAdmitted, why, run.Generation, now)
	return step{status: MPIRunStatus{Conditions: conditions}}
}

// nextStep is the whole status logic of an admitted run, as a pure function.
func nextStep(run *MPIRun, all []corev1.Pod, now time.Time) (step, error) {
	next := step{status: run.Status}
	if states.Finished(run.Status.Conditions) {
		finished := meta.FindStatusCondition(run.Status.Conditions, states.State(run.Status.Conditions)).LastTransitionTime
		next.delete, next.wait = policy.CleanUp{Policy: policy.CleanRunning, Finished: finished.Time}.Pods(all, mainContainer, now)
		return next, nil
	}
	next.status.StartTime = cmp.Or(run.Status.StartTime, new(metav1.NewTime(now.Truncate(time.Second))))
	seen, surveyErr := survey(run, all)
	tally, countErr := policy.CountOnce(failureAnnotation, run.Status.Failures, seen.failed)
	if err := errors.Join(surveyErr, countErr); err != nil {
		return step{}, err
	}
	next.number = tally.Update
	next.status.Failures = tally.Count

	late, untilDeadline := policy.Deadline(next.status.StartTime, run.Spec.ActiveDeadlineSeconds, now)
	state, reason, message := stateOf(run, seen, tally.Count, late)
	next.status.Conditions = states.Enter(run.Status.Conditions, state, reason, message, run.Generation, now)
	if states.Finished(next.status.Conditions) {
		return next, nil
	}

	next.create = seen.missing
	next.delete = slices.Concat(seen.unwanted, seen.disrupted)
	next.wait = untilDeadline
	// A failed pod keeps its index, and its logs, until its backoff is over.
	for _, pod := range tally.Counted {
		result, _ := pods.Ending(pod, mainContainer)
		if wait := policy.NextRetry(tally.Count, result.Time).Sub(now); wait <= 0 {
			next.delete = append(next.delete, pod)
		} else if next.wait == 0 || wait < next.wait {
			next.wait = wait
		}
	}
	return next, nil
}

func stateOf(run *MPIRun, seen surveyed, failures int32, late bool) (state, reason, message string) {
	causes := policy.RootCauses(seen.incidents)
	_, succeeded := policy.Succeeded([]policy.SuccessRule{{Roles: []string{launcher}}}, seen.progress...)
	fatal := policy.FirstFatal(policy.Counts{}, causes, policy.Limits{})
	var latest string
	if len(causes) > 0 {
		latest = causes[len(causes)-1].Describe()
	}
	switch {
	case succeeded:
		return "Complete", "LauncherFinished", ""
	case fatal != nil:
		return "Failed", "ProgramFailed", fatal.Message
	case policy.PastLimit(run.Spec.BackoffLimit, failures):
		return "Failed", "TooManyFailures", fmt.Sprintf("%d pods have failed: %s", failures, latest)
	case late:
		return "Failed", "OutOfTime", ""
	case len(causes) > 0:
		return "Restarting", "ReplacingPods", latest
	case !slices.ContainsFunc(seen.progress, func(role policy.Progress) bool { return !role.Running() }):
		return "Running", "AllReady", ""
	}
	return "Pending", "PodsNotReady", seen.waiting
}
