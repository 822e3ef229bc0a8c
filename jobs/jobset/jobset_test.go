package jobset_test

import (
	"fmt"
	"strings"
	"testing"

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

func Example() {
	workers := jobset.ReplicatedJob{Name: "workers", Replicas: ptr.To[int32](2)}
	workers.Template.Spec.Template.Spec.Containers = []corev1.Container{{Name: "main", Image: "trainer"}}
	spec := jobset.Spec{ReplicatedJobs: []jobset.ReplicatedJob{workers}}

	job := spec.Job(&metav1.ObjectMeta{Name: "j"}, jobset.Status{})
	job.Owner = Owner()
	plan, _ := jobs.Decide(job, jobs.Snapshot{})
	fmt.Println(plan.Create[1].GetName(), plan.Create[1].GetLabels()["jobset.sigs.k8s.io/job-index"])
	fmt.Println(jobset.Status{}.With(&spec, plan.Status).ReplicatedJobsStatus[0].Name)
	// Output:
	// j-workers-1 1
	// workers
}

func pair(spec jobset.Spec) jobset.Spec {
	spec.ReplicatedJobs = []jobset.ReplicatedJob{fixture.Replicated("a", 1), fixture.Replicated("b", 2)}
	return spec
}

func TestChildLabels(t *testing.T) {
	spec := pair(jobset.Spec{Coordinator: &jobset.Coordinator{ReplicatedJob: "a"}, Network: &jobset.Network{Subdomain: "net"}})
	spec.ReplicatedJobs = append(spec.ReplicatedJobs, fixture.Replicated("c", 2))
	spec.ReplicatedJobs[1].GroupName = "other"
	run := Play(t, fixture.JobSet(spec))
	child := run.Children()[4].Object.(*batchv1.Job)

	want := map[string]string{}
	for key, value := range map[string]string{
		"jobset-name": "j", "jobset-uid": string(run.Job().Owner.UID), "replicatedjob-name": "c", "replicatedjob-replicas": "2", "job-index": "1",
		"job-global-index": "4", "global-replicas": "5", "group-name": "default", "job-group-index": "2", "group-replicas": "3",
		"restart-attempt": "0", "coordinator": "j-a-0-0.net", "job-key": "9e533fbb5c194ed34b4907e7f228eb27817a14d3",
	} {
		want["jobset.sigs.k8s.io/"+key] = value
	}
	delete(child.Annotations, "jobset.sigs.k8s.io/template-hash")
	delete(child.Annotations, executionAttempt)
	delete(child.Spec.Template.Annotations, executionAttempt)
	for _, got := range []map[string]string{child.Labels, child.Annotations, child.Spec.Template.Labels, child.Spec.Template.Annotations} {
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
	if *child.Spec.CompletionMode != batchv1.IndexedCompletion || child.Spec.Template.Spec.Subdomain != "net" {
		t.Errorf("got %+v", child.Spec)
	}
}

func TestPreparedNodes(t *testing.T) {
	spec := pair(jobset.Spec{})
	spec.ReplicatedJobs[1].Template.Annotations = map[string]string{"alpha.jobset.sigs.k8s.io/exclusive-topology": "rack", "alpha.jobset.sigs.k8s.io/node-selector": "true"}
	run := Play(t, fixture.JobSet(spec))
	got := run.Pod("b-1").Spec
	if got.NodeSelector["alpha.jobset.sigs.k8s.io/namespaced-job"] != "default_j-b-1" || len(got.Tolerations) != 1 || got.Affinity != nil || run.Pod("a-0").Spec.NodeSelector != nil {
		t.Errorf("got %+v", got)
	}
}

func TestStatus(t *testing.T) {
	rules := func(action jobset.Action) jobset.Spec {
		return jobset.Spec{FailurePolicy: &jobset.FailurePolicy{MaxRestarts: 1, Rules: []jobset.FailureRule{
			{Action: action, TargetReplicatedJobs: []string{"b"}, OnJobFailureReasons: []string{"BackoffLimitExceeded"}, OnJobFailureMessagePatterns: []string{"often$"}},
		}}}
	}
	twice := []Step{Exit("b-1", 1), Start(), Exit("b-1", 1)}
	for want, c := range map[string]struct {
		spec  jobset.Spec
		steps []Step
	}{
		"0/0 [] [] failed=0 Completed:AllJobsCompleted":                                               {jobset.Spec{}, []Step{Finish()}},
		"0/0 [] [] failed=1 Failed:FailedJobs":                                                        {jobset.Spec{}, twice[:1]},
		"0/0 [] [] failed=1 Failed:FailJobSetFailurePolicyAction":                                     {rules("FailJobSet"), twice[:1]},
		"1/1 [] [] failed=1 Failed:ReachedMaxRestarts":                                                {rules("RestartJobSet"), twice},
		"2/0 [] [] failed=0 RestartingJobSet:FailurePolicy_failurePolicyRule0 Reconciling:BackingOff": {rules("RestartJobSetAndIgnoreMaxRestarts"), twice},
		"0/0 [0 1] [0 1] failed=1 Failed:ReachedMaxRestarts":                                          {rules("RestartJob"), twice},
		"0/0 [0 2] [] failed=0 Reconciling:BackingOff":                                                {rules("RestartJobAndIgnoreMaxRestarts"), twice},
		"1/1 [] [] failed=0":                         {rules("FailJobSet"), []Step{Exit("a-0", 1), Start()}},
		"0/0 [1 0] [] failed=0":                      {rules("FailJobSet"), []Step{Remove("b-0"), Start()}},
		"0/0 [] [] failed=0 Suspended:SuspendedJobs": {jobset.Spec{}, []Step{Suspend()}},
		"0/0 [] [] failed=0 StartupPolicyCompleted:InOrderStartupPolicyCompleted": {jobset.Spec{StartupPolicy: &jobset.StartupPolicy{Order: jobset.InOrder}}, nil},
	} {
		spec := pair(c.spec)
		run := Play(t, fixture.JobSet(spec))
		s := jobset.Status{}.With(&spec, run.Status())
		for _, step := range c.steps {
			if err := run.Do(step); err != nil {
				t.Fatal(err)
			}
			s = s.With(&spec, run.Status())
		}
		b := s.ReplicatedJobsStatus[1]
		got := fmt.Sprintf("%d/%d %v %v failed=%d", s.Restarts, s.RestartsCountTowardsMax, b.JobRestarts, b.JobRestartsCountTowardsMax, b.Failed)
		for _, condition := range s.Conditions {
			if condition.Status == metav1.ConditionTrue {
				got += " " + condition.Type + ":" + condition.Reason
			}
		}
		if got != want || !cmp.Equal(s, s.With(&spec, run.Status())) {
			t.Errorf("got %q, want %q, and the same when written again", got, want)
		}
	}
}

func TestAFailureTargetIsCountedOnce(t *testing.T) {
	run := Play(t, fixture.JobSet(pair(jobset.Spec{FailurePolicy: &jobset.FailurePolicy{MaxRestarts: 5}})))
	job, children := run.Job(), run.Children()
	failing := children[0].Object.(*batchv1.Job).DeepCopy()
	for _, kind := range []batchv1.JobConditionType{batchv1.JobFailureTarget, batchv1.JobFailed} {
		failing.Status.Conditions = append(failing.Status.Conditions, batchv1.JobCondition{Type: kind, Status: corev1.ConditionTrue})
		children[0] = job.ChildKind().Read(job, failing)
		plan, err := jobs.Decide(job, jobs.Snapshot{Now: Epoch(), Children: children, Objects: run.Objects()})
		if job.Status = plan.Status; err != nil || job.Status.Restarts != 1 || len(plan.Delete) != 3 || plan.Delete[0].Propagation != metav1.DeletePropagationForeground {
			t.Fatalf("after %s: %v, %+v", kind, err, plan)
		}
	}
}

func TestSomebodyElsesService(t *testing.T) {
	for selected, want := range map[string]string{"j": "", "other": jobset.ReasonServiceMismatch} {
		service := &corev1.Service{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Service"}, ObjectMeta: metav1.ObjectMeta{Name: "j"}}
		service.Spec.Selector = map[string]string{"jobset.sigs.k8s.io/jobset-name": selected}
		plan, err := jobs.Decide(fixture.JobSet(pair(jobset.Spec{})), jobs.Snapshot{Objects: []jobs.Object{service}})
		if got := plan.Status.Condition(status.Stalled).Reason; err != nil || got != want || len(plan.Create) != 3 || len(plan.Ensure)+len(plan.Update) > 0 {
			t.Errorf("selecting %s: %v, %+v", selected, err, plan)
		}
	}
}

func TestValidation(t *testing.T) {
	for want, edit := range map[string]func(*jobset.Spec){
		"spec.volumeClaimPolicies[0].templates": func(s *jobset.Spec) { s.VolumeClaimPolicies = []jobset.VolumeClaimPolicy{{}} },
		`"Sideways"`:                            func(s *jobset.Spec) { s.FailurePolicy = &jobset.FailurePolicy{RestartStrategy: "Sideways"} },
		"rules[0].action": func(s *jobset.Spec) {
			s.FailurePolicy = &jobset.FailurePolicy{Rules: []jobset.FailureRule{{Action: "Retry"}}}
		},
		"targetReplicatedJobs[0]": func(s *jobset.Spec) {
			s.SuccessPolicy = &jobset.SuccessPolicy{Operator: "Any", TargetReplicatedJobs: []string{"z"}}
		},
		"listed before this one": func(s *jobset.Spec) {
			s.ReplicatedJobs[0].DependsOn = []jobset.DependsOn{{Name: "b", Status: jobs.Ready}}
		},
		"coordinator.jobIndex":         func(s *jobset.Spec) { s.Coordinator = &jobset.Coordinator{ReplicatedJob: "a", JobIndex: 1} },
		"[1].template.spec.completion": func(s *jobset.Spec) { s.ReplicatedJobs[1].Template.Spec.Parallelism = ptr.To[int32](2) },
		"gives the node selector": func(s *jobset.Spec) {
			s.ReplicatedJobs[1].Name = strings.Repeat("b", 54)
			s.ReplicatedJobs[1].Template.Annotations = map[string]string{
				"alpha.jobset.sigs.k8s.io/exclusive-topology": "rack", "alpha.jobset.sigs.k8s.io/node-selector": "true",
			}
		},
		"at most 63 characters":                      func(s *jobset.Spec) { s.ReplicatedJobs[1].Name = strings.Repeat("b", 58) },
		"spec.ttlSecondsAfterFinished":               func(s *jobset.Spec) { s.TTLSecondsAfterFinished = ptr.To[int32](-1) },
		"[0].template.spec.template.spec.containers": func(s *jobset.Spec) { s.ReplicatedJobs[0].Template.Spec.Template.Spec.Containers = nil },
	} {
		spec := pair(jobset.Spec{})
		if edit(&spec); !strings.Contains(fmt.Sprint(jobs.Validate(fixture.JobSet(spec))), want) {
			t.Errorf("want %q, got %v", want, jobs.Validate(fixture.JobSet(spec)))
		}
	}
}

// BenchmarkSettledPass describes a set of 10,000 Jobs, reads each, decides, and derives the status.
