package jobset_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobset"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

// annotated describes a set of one Job of two pods, as Kubeflow Trainer makes them.
func annotated(policy string, edits ...func(*jobset.Spec)) jobs.Job {
	node := fixture.Replicated("node", 1)
	node.Template.Spec = batchv1.JobSpec{Parallelism: ptr.To[int32](2), Completions: ptr.To[int32](2), Template: node.Template.Spec.Template}
	node.Template.Spec.Template.Spec.Containers[0].Command = []string{"torchrun"}
	spec := jobset.Spec{ReplicatedJobs: []jobset.ReplicatedJob{node}}
	for _, edit := range edits {
		edit(&spec)
	}
	job := spec.Job(&metav1.ObjectMeta{Namespace: "default", Name: "j", Annotations: map[string]string{jobs.PolicyAnnotation: policy}}, jobset.Status{})
	job.Owner = fixture.JobSet(spec).Owner
	return job
}

func afterAnInitializer(spec *jobset.Spec) {
	spec.ReplicatedJobs[0].DependsOn = []jobset.DependsOn{{Name: "data", Status: jobs.Complete}}
	spec.ReplicatedJobs = append([]jobset.ReplicatedJob{fixture.Replicated("data", 1)}, spec.ReplicatedJobs...)
}

func wantEvent(text string) Step {
	return func(run *Run) error {
		if events := fmt.Sprint(run.Events()); !strings.Contains(events, text) {
			return fmt.Errorf("no event says %q: %s", text, events)
		}
		return nil
	}
}

// wantHeld wants a Job that leaves a failed pod's fate to the set.
func wantHeld(run *Run) error {
	if !run.Job().ChildKind().JudgesPods {
		return errors.New("the Job retries its pods itself")
	}
	return nil
}

func TestWhatTheAnnotationGivesASet(t *testing.T) {
	const inPlace = "onFailure: RestartJob\nbackoffLimit: 1\nrestartInPlace: true\n"
	avoidsItsNode := func(run *Run) error {
		if bad := run.Status().BadNodes; len(bad) != 1 || !strings.Contains(fmt.Sprint(run.Pod("node-0").Spec.Affinity), bad[0].Name) {
			return fmt.Errorf("the bad nodes are %v, and the pods have the affinity %v", bad, run.Pod("node-0").Spec.Affinity)
		}
		return nil
	}
	for name, c := range map[string]struct {
		job   jobs.Job
		steps []Step
	}{
		"a restart in place, and the culprit": {annotated(inPlace), []Step{
			Raise("node-0", "ValueError"), Exit("node-0", 1), Want(status.Running), WantKept("node-0"), wantEvent("of pod j-node-0-0 exited with code 1 (ValueError)"),
		}},
		"the culprit in the message of its failure": {annotated("{onFailure: FailJob}"), []Step{
			Raise("node-0", "ValueError"), Exit("node-0", 1), Want(status.Failed, "rank 0", "j-node-0-0", "ValueError"),
		}},
		"a rule on a rank's exit code": {annotated("{onFailure: RestartJob, failureRules: [{exitCodes: [42], action: FailJob}]}"), []Step{
			Exit("node-0", 1), Start(), Want(status.Running), Exit("node-0", 42), Want(status.Failed, status.ReasonFailureRuleMatched),
		}},
		"restarts, if it asks only that they be in place": {annotated("{restartInPlace: true}"), []Step{Exit("node-0", 1), Want(status.Running), WantKept("node-0")}},
		"a limit alone, under which a command's failure is its Job's": {annotated("{backoffLimit: 1}"), []Step{
			Raise("node-0", "ValueError"), Exit("node-0", 1), Start(), wantEvent("of pod j-node-0-0 exited with code 1 (ValueError)"), wantHeld,
			Exit("node-0", 1), Want(status.Failed, status.ReasonBackoffLimitExceeded),
		}},
		"hang detection": {annotated("{progressDeadlineSeconds: 60}"), []Step{Hang(), Wait(time.Hour), Want(status.Failed, status.ReasonNoProgress)}},
		"a move off an unhealthy node": {annotated(inPlace + "avoidNodes: {taints: [broken]}"), []Step{
			Taint("node-0", "broken"), Start(), Want(status.Running), WantCounts(0, 1), avoidsItsNode,
		}},
		"a move off a node that fails its check": {annotated("{startCheck: {command: [check]}}"), []Step{
			FailStartCheck("node-0"), Start(), Want(status.Running), WantCounts(0, 1), avoidsItsNode,
		}},
		"a move off a broken device": {annotated("{avoidNodes: {}}"), []Step{BreakDevice("node-0"), Start(), Want(status.Running), WantCounts(0, 1), avoidsItsNode}},
		"a deadline":                 {annotated("{activeDeadlineSeconds: 60}"), []Step{Wait(time.Minute), Want(status.Failed, status.ReasonDeadlineExceeded)}},
		"an initializer needs no command": {annotated(inPlace, afterAnInitializer), []Step{
			Exit("data-0", 0), Start(), Want(status.Running), Exit("node-0", 1), Start(), Exit("data-0", 0), Want(status.Running), WantKept("node-0"),
		}},
	} {
		t.Run(name, func(t *testing.T) { Play(t, c.job, c.steps...) })
	}
}

func TestTheCulpritsPodsOutlastTheirJob(t *testing.T) {
	cluster := NewCluster(Options{})
	if err := cluster.Submit(annotated("{onFailure: FailJob}")).Do(Start(), Raise("node-0", "ValueError"), Exit("node-0", 1), Want(status.Failed)); err != nil {
		t.Fatal(err)
	}
	if timeline := cluster.Timeline().String(); !strings.Contains(timeline, "halted node-0") {
		t.Errorf("its pods were not halted:\n%s", timeline)
	}
}

func TestAFailedJobNamesItsPod(t *testing.T) {
	Play(t, fixture.JobSet(pair(jobset.Spec{})), Exit("b-1", 7), Want(status.Failed, "of pod j-b-1-0 exited with code 7", "BackoffLimitExceeded", "on node"))
}

func TestWhatASetsAnnotationCannotSay(t *testing.T) {
	retries := func(spec *jobset.Spec) { spec.FailurePolicy = &jobset.FailurePolicy{MaxRestarts: 2} }
	inWaves := func(spec *jobset.Spec) { spec.ReplicatedJobs[0].Template.Spec.Completions = ptr.To[int32](5) }
	for want, job := range map[string]jobs.Job{
		"run-policy].backoffLimit: Invalid value: contradicts":        annotated("{backoffLimit: 3}", retries),
		"run-policy].volumeClaims: Forbidden: write spec.volumeClaim": annotated("{volumeClaims: [{name: a, spec: {}}]}"),
		"run-policy].warmStart: Forbidden: needs restartInPlace":      annotated("{warmStart: true}"),
		"parallelism of 2 for progressDeadlineSeconds":                annotated("{progressDeadlineSeconds: 5}", inWaves),
	} {
		if got := fmt.Sprint(jobs.Validate(job)); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if errs := jobs.Validate(annotated("{restartInPlace: true, warmStart: true, backoffLimit: 2}", retries)); len(errs) > 0 {
		t.Errorf("an annotation that agrees with the spec has %v", errs)
	}
}
