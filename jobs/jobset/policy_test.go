package jobset_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobset"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

func TestSuccessAndStartPolicies(t *testing.T) {
	succeeding := func(operator jobset.Operator) jobs.Job {
		return fixture.JobSet(pair(jobset.Spec{SuccessPolicy: &jobset.SuccessPolicy{Operator: operator, TargetReplicatedJobs: []string{"b"}}}))
	}
	Play(t, succeeding(jobset.Any), Exit("b-1", 0), Want(status.Succeeded))
	Play(t, succeeding(jobset.All), Exit("b-1", 0), Want(status.Running), Exit("b-0", 0), Want(status.Succeeded))

	staged := pair(jobset.Spec{})
	staged.ReplicatedJobs[1].DependsOn = []jobset.DependsOn{{Name: "a", Status: jobs.Complete}}
	Play(t, fixture.JobSet(staged), WantChildren("a-0"), Exit("a-0", 0), WantChildren("a-0", "b-0", "b-1"))
}

func TestOnlyRecreateLetsAttemptsOverlap(t *testing.T) {
	for strategy, want := range map[jobset.RestartStrategy]bool{jobset.Recreate: true, jobset.BlockingRecreate: false} {
		run := Play(t, fixture.JobSet(pair(jobset.Spec{FailurePolicy: &jobset.FailurePolicy{MaxRestarts: 1, RestartStrategy: strategy}})), Linger(true), Exit("a-0", 1))
		if got := slices.ContainsFunc(run.Children(), func(child jobs.Child) bool { return child.Attempt == 1 }); got != want {
			t.Errorf("under %s, a new Job is there beside the old: %t", strategy, got)
		}
	}
}

func TestRulesSeeAFailureInPlaceAsItsJobWould(t *testing.T) {
	onCodes := func(action batchv1.PodFailurePolicyAction, container *string, operator batchv1.PodFailurePolicyOnExitCodesOperator, codes ...int32) batchv1.PodFailurePolicyRule {
		return batchv1.PodFailurePolicyRule{Action: action, OnExitCodes: &batchv1.PodFailurePolicyOnExitCodesRequirement{ContainerName: container, Operator: operator, Values: codes}}
	}
	job := edited(func(s *jobset.Spec, _ *corev1.PodSpec) {
		s.FailurePolicy = &jobset.FailurePolicy{MaxRestarts: 3, RestartStrategy: jobset.InPlaceRestart, Rules: []jobset.FailureRule{
			{Action: jobset.FailJobSet, OnJobFailureReasons: []string{batchv1.JobReasonPodFailurePolicy}},
			{Action: jobset.RestartJobSet, OnJobFailureReasons: []string{batchv1.JobReasonBackoffLimitExceeded}},
			{Action: jobset.FailJobSet},
		}}
		s.ReplicatedJobs[0].Template.Spec.PodFailurePolicy = &batchv1.PodFailurePolicy{Rules: []batchv1.PodFailurePolicyRule{
			{Action: "Ignore", OnPodConditions: []batchv1.PodFailurePolicyOnPodConditionsPattern{{Type: corev1.DisruptionTarget}}},
			onCodes("FailJob", ptr.To("sidecar"), "In", 1),
			onCodes("Ignore", ptr.To("main"), "In", 2),
			onCodes("FailJob", nil, "NotIn", 1),
		}}
	})
	Play(t, job, Exit("a-0", 1), WantAttempt("b-0", 1), WantCounts(1, 0))
	Play(t, job, Exit("a-0", 2), WantAttempt("b-0", 1), WantCounts(0, 0))
	Play(t, job, Exit("a-0", 3), Want(status.Failed, status.ReasonFailureRuleMatched))
}

// follow takes steps, and derives the set's status after each.
func follow(t *testing.T, spec jobset.Spec, steps ...Step) jobset.Status {
	t.Helper()
	run := NewCluster(Options{}).Submit(fixture.JobSet(spec))
	var s jobset.Status
	for _, step := range append([]Step{Wait(0)}, steps...) {
		if err := run.Do(step); err != nil {
			t.Fatal(err)
		}
		s = s.With(&spec, run.Status())
	}
	return s
}

func TestTheStatusOfASet(t *testing.T) {
	ordered := pair(jobset.Spec{StartupPolicy: &jobset.StartupPolicy{Order: jobset.InOrder}})
	suspended := ordered
	suspended.Suspend = true
	mixed := pair(jobset.Spec{FailurePolicy: &jobset.FailurePolicy{MaxRestarts: 3, Rules: []jobset.FailureRule{{Action: jobset.RestartJob, TargetReplicatedJobs: []string{"b"}}}}})
	again := Wait(time.Minute)
	invalid := Edit(func(job *jobs.Job) { job.Policy.CleanPodPolicy = "Everything" })
	mended := Edit(func(job *jobs.Job) { job.Policy.CleanPodPolicy = "" })
	for name, c := range map[string]struct {
		spec  jobset.Spec
		steps []Step
		want  string
	}{
		"a start in order is under way":      {ordered, nil, "Reconciling StartupPolicyInProgress; 0 [] []"},
		"the second stage has its turn":      {ordered, []Step{Start()}, "Reconciling StartupPolicyInProgress; 0 [] []"},
		"the start has been completed":       {ordered, []Step{Start(), Start()}, "StartupPolicyCompleted; 0 [] []"},
		"a lost Job does not undo that":      {ordered, []Step{Start(), Start(), Remove("b-0")}, "Reconciling StartupPolicyCompleted; 0 [1 0] []"},
		"a suspended set has not begun":      {suspended, nil, "Suspended; 0 [] []"},
		"a failed set":                       {pair(jobset.Spec{}), []Step{Start(), Exit("a-0", 1)}, "Failed; Failed 0 [] []"},
		"a stall ends":                       {mixed, []Step{Start(), invalid, mended}, "; 0 [] []"},
		"a Job restarts alone, twice":        {mixed, []Step{Start(), Exit("b-1", 1), Start(), Exit("b-1", 1), again, Start()}, "; 0 [0 2] [0 2]"},
		"one is charged, and one is lost":    {mixed, []Step{Start(), Together(Exit("b-0", 1), Remove("b-1")), Start()}, "; 0 [1 1] [1 0]"},
		"the whole set's charge is no Job's": {mixed, []Step{Start(), Remove("b-1"), Start(), Exit("a-0", 1), again, Start()}, "; 1 [0 1] []"},
	} {
		s := follow(t, c.spec, c.steps...)
		var holds []string
		for _, condition := range s.Conditions {
			if condition.Status == metav1.ConditionTrue && condition.ObservedGeneration > 0 {
				holds = append(holds, condition.Type)
			}
		}
		slices.Sort(holds)
		b := s.ReplicatedJobsStatus[1]
		counts := strings.TrimSpace(fmt.Sprintln(s.TerminalState, s.RestartsCountTowardsMax, b.JobRestarts, b.JobRestartsCountTowardsMax))
		if got := strings.Join(holds, " ") + "; " + counts; got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAnotherControllersCountsCarryOn(t *testing.T) {
	spec := pair(jobset.Spec{})
	theirs := jobset.Status{
		Restarts: 2, RestartsCountTowardsMax: 1,
		ReplicatedJobsStatus: []jobset.ReplicatedJobStatus{{Name: "a"}, {Name: "b", JobRestarts: []int32{0, 3}, JobRestartsCountTowardsMax: []int32{0, 2}}},
		Conditions:           []metav1.Condition{{Type: "Suspended", Status: metav1.ConditionTrue, Reason: "SuspendedJobs"}},
	}
	meta := &metav1.ObjectMeta{Name: "j"}
	read := spec.Job(meta, theirs).Status
	if got := fmt.Sprint(read.Failures, read.Attempt("a", 0), read.Attempt("b", 0), read.Attempt("b", 1), len(read.ReplicaStatuses)); got != "3 2 2 5 1" {
		t.Errorf("got %s", got)
	}
	running := Play(t, fixture.JobSet(spec)).Status()
	ours := theirs.With(&spec, running)
	if suspended := ours.Conditions[0]; suspended.Status != metav1.ConditionFalse || !cmp.Equal(spec.Job(meta, ours).Status, running) {
		t.Errorf("got %+v", ours)
	}
}

func TestEachMistakeIsNamed(t *testing.T) {
	inPlace := func(edit func(*batchv1.JobSpec)) func(*jobset.Spec, *corev1.PodSpec) {
		return func(s *jobset.Spec, _ *corev1.PodSpec) {
			s.FailurePolicy = &jobset.FailurePolicy{RestartStrategy: jobset.InPlaceRestart}
			edit(&s.ReplicatedJobs[0].Template.Spec)
		}
	}
	ofSet := func(edit func(*jobset.Spec)) func(*jobset.Spec, *corev1.PodSpec) {
		return func(s *jobset.Spec, _ *corev1.PodSpec) { edit(s) }
	}
	ofFirst := func(edit func(*jobset.ReplicatedJob)) func(*jobset.Spec, *corev1.PodSpec) {
		return func(s *jobset.Spec, _ *corev1.PodSpec) { edit(&s.ReplicatedJobs[0]) }
	}
	rule := func(rule jobset.FailureRule) func(*jobset.Spec, *corev1.PodSpec) {
		rule.Action = jobset.FailJobSet
		return ofSet(func(s *jobset.Spec) { s.FailurePolicy = &jobset.FailurePolicy{Rules: []jobset.FailureRule{rule}} })
	}
	claims := func(whenDeleted string, all ...metav1.ObjectMeta) func(*jobset.Spec, *corev1.PodSpec) {
		policy := jobset.VolumeClaimPolicy{RetentionPolicy: &jobset.RetentionPolicy{WhenDeleted: whenDeleted}}
		for _, meta := range all {
			policy.Templates = append(policy.Templates, corev1.PersistentVolumeClaim{ObjectMeta: meta})
		}
		return ofSet(func(s *jobset.Spec) { s.VolumeClaimPolicies = []jobset.VolumeClaimPolicy{policy} })
	}
	cache := metav1.ObjectMeta{Name: "cache"}
	for want, edit := range map[string]func(*jobset.Spec, *corev1.PodSpec){
		"spec.replicatedJobs: Required": ofSet(func(s *jobset.Spec) { s.ReplicatedJobs = nil }),
		"spec.replicatedJobs: Too many": ofSet(func(s *jobset.Spec) { s.ReplicatedJobs = slices.Repeat(s.ReplicatedJobs, 33) }),
		"startupPolicyOrder":            ofSet(func(s *jobset.Spec) { s.StartupPolicy = &jobset.StartupPolicy{Order: "Backwards"} }),
		"spec.network.subdomain":        ofSet(func(s *jobset.Spec) { s.Network = &jobset.Network{Subdomain: "A_B"} }),
		"coordinator.replicatedJob":     ofSet(func(s *jobset.Spec) { s.Coordinator = &jobset.Coordinator{ReplicatedJob: "z"} }),
		"dependsOn[0].status":           ofSet(func(s *jobset.Spec) { s.ReplicatedJobs[1].DependsOn = []jobset.DependsOn{{Name: "a", Status: "Done"}} }),
		"cannot go with the InOrder": ofSet(func(s *jobset.Spec) {
			s.StartupPolicy = &jobset.StartupPolicy{Order: jobset.InOrder}
			s.ReplicatedJobs[1].DependsOn = []jobset.DependsOn{{Name: "a", Status: jobs.Ready}}
		}),
		"that has replicas": ofSet(func(s *jobset.Spec) {
			s.ReplicatedJobs[0].Replicas = ptr.To[int32](0)
			s.SuccessPolicy = &jobset.SuccessPolicy{Operator: jobset.All, TargetReplicatedJobs: []string{"a"}}
		}),
		"template.metadata.labels":    ofFirst(func(r *jobset.ReplicatedJob) { r.Template.Labels = map[string]string{"a b": "c"} }),
		"exclusive-topology":          ofFirst(func(r *jobset.ReplicatedJob) { r.Template.Annotations = map[string]string{topology: "a b"} }),
		"completionMode: Unsupported": ofFirst(func(r *jobset.ReplicatedJob) { r.Template.Spec.CompletionMode = ptr.To(batchv1.CompletionMode("Odd")) }),
		"restartPolicy: Unsupported": ofFirst(func(r *jobset.ReplicatedJob) {
			r.Template.Spec.Template.Spec.RestartPolicy = corev1.RestartPolicyAlways
		}),
		"must be at most 100000": ofFirst(func(r *jobset.ReplicatedJob) {
			r.Template.Spec.Parallelism, r.Template.Spec.Completions = ptr.To[int32](100_001), ptr.To[int32](1)
		}),
		"rules[0].targetReplicatedJobs[0]": rule(jobset.FailureRule{TargetReplicatedJobs: []string{"z"}}),
		"rules[0].onJobFailureReasons[0]":  rule(jobset.FailureRule{OnJobFailureReasons: []string{"Bored"}}),
		"must be Indexed for InPlace":      inPlace(func(s *batchv1.JobSpec) { s.CompletionMode = ptr.To(batchv1.NonIndexedCompletion) }),
		"must equal the parallelism":       inPlace(func(s *batchv1.JobSpec) { s.Completions = ptr.To[int32](2) }),
		"must be Failed for InPlace":       inPlace(func(s *batchv1.JobSpec) { s.PodReplacementPolicy = ptr.To(batchv1.TerminatingOrFailed) }),
		"remove the agent": inPlace(func(s *batchv1.JobSpec) {
			s.Template.Spec.Containers[0].Env = []corev1.EnvVar{{Name: "WORKER_COMMAND"}}
		}),
		"retentionPolicy.whenDeleted":  claims("Keep", cache),
		"templates[0].spec":            claims("", cache),
		"metadata.namespace":           claims("", metav1.ObjectMeta{Name: "cache", Namespace: "other"}),
		"[1].metadata.name: Duplicate": claims("", cache, cache),
	} {
		if errs := jobs.Validate(edited(edit)); !strings.Contains(fmt.Sprint(errs), want) {
			t.Errorf("want %q in %v", want, errs)
		}
	}
}
