package jobs_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobset"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/jobs/supervisor"
	"github.com/jobkit/jobkit/pytorch"
	"github.com/jobkit/jobkit/status"
)

func commanded(n int32) jobs.ReplicaSpec {
	spec := Replicas(n, "")
	spec.Template.Spec.Containers[0].Command = []string{"train"}
	return spec
}

// supervised has the roles a (1) and b (2).
func supervised(runPolicy jobs.RunPolicy) jobs.Job {
	return NewJob(Specs{"a": commanded(1), "b": commanded(2)}, runPolicy)
}

func TestRestartingInPlace(t *testing.T) {
	work := Wait(2 * time.Second)
	all := WantKept("a-0", "b-0", "b-1")
	crashAfterWork := []Step{work, Exit("b-0", 1), Want(status.Running)}
	crashAtOnce := []Step{Exit("b-0", 1)}
	afterBackoff := func(d time.Duration) []Step {
		return []Step{Want(status.Reconciling, status.ReasonBackingOff), Wait(d)}
	}
	for name, c := range map[string]struct {
		edit  func(*jobs.RunPolicy)
		steps steps
	}{
		"a crash keeps every pod":            {nil, steps{Exit("b-0", 1), all, Want(status.Running), WantCounts(1, 0), WantAttempt("a-0", 1)}},
		"peers that crash too cost no more":  {nil, steps{Together(Exit("b-0", 137), Exit("b-1", 1), Exit("a-0", 1)), all, WantCounts(1, 0)}},
		"a lost pod joins the same attempt":  {nil, steps{Together(Exit("a-0", 1), Preempt("b-0")), WantKept("a-0", "b-1"), WantAttempt("b-0", 1), WantCounts(0, 1)}},
		"a finished pod is made again":       {nil, steps{Exit("a-0", 0), Exit("b-0", 1), WantKept("b-0", "b-1"), WantAttempt("a-0", 1)}},
		"nothing starts beside a lost pod":   {nil, steps{Linger(true), Preempt("b-0"), WantKept(), Want(status.Reconciling, status.ReasonDraining), Linger(false), WantKept("a-0", "b-1")}},
		"the tenth restart is as the first":  {nil, append(slices.Repeat(crashAfterWork, 10), all, WantCounts(10, 0))},
		"an edit is taken up with new pods":  {nil, steps{Edit(func(*jobs.Job) {}), Exit("b-0", 1), WantKept(), Start(), work, Exit("b-0", 1), all}},
		"a suspension deletes the kept pods": {nil, steps{Unkillable("a-0"), Exit("b-0", 1), Suspend(), WantChildren(), Resume(), Start(), Want(status.Running)}},
		"a scale-down deletes a kept pod":    {nil, steps{Unkillable("a-0"), Exit("b-0", 1), Scale("b", 1), Start(), WantChildren("a-0", "b-0")}},
		"a process that will not die costs its pod": {nil, steps{Unkillable("a-0"), Exit("b-0", 1), Want(status.Reconciling, "processes in j-a-0"),
			Wait(30*time.Second + policy.StopLimit - time.Second), WantKept(), Wait(time.Second), WantKept("b-0", "b-1"), WantAttempt("a-0", 1), WantCounts(1, 0)}},
		"the fourth restart with no progress replaces the pods": {nil, slices.Concat(crashAtOnce, crashAtOnce, afterBackoff(time.Second), crashAtOnce,
			afterBackoff(2*time.Second), steps{all}, crashAtOnce, afterBackoff(4*time.Second), steps{WantKept(), WantAttempt("b-0", 4)})},
		"a dead node explains its peers' crashes": {nil, steps{Silence("b-0"), work, Exit("a-0", 1), WantCounts(0, 0), Wait(10 * time.Second),
			WantCounts(0, 1), Want(status.Restarting, "j-b-0", "no longer answers"), WantKept("a-0", "b-1")}},
		"also if they crash at once": {nil, steps{work, Silence("b-0"), Exit("a-0", 1), Wait(10 * time.Second), WantCounts(0, 1)}},
		"a role restarts alone":      {func(p *jobs.RunPolicy) { p.OnFailure = jobs.RestartRole }, steps{Exit("b-0", 1), WantKept("b-0", "b-1"), WantAttempt("a-0", 0)}},
		"the start order holds": {func(p *jobs.RunPolicy) { p.StartOrder = []jobs.Dependency{{Role: "b", After: "a"}} },
			steps{Preempt("a-0"), WantKept(), Start(), WantKept("b-0", "b-1"), Want(status.Running)}},
		"the exit code reaches the rules": {func(p *jobs.RunPolicy) {
			p.FailureRules = []jobs.FailureRule{{ExitCodes: []int32{3}, Action: jobs.FailJob}}
		},
			steps{Exit("b-0", 2), all, Exit("b-0", 3), Want(status.Failed, "exited with code 3"),
				holds("a failed pod", func(r *Run) bool { return r.Pod("b-0").Status.Phase == corev1.PodFailed })}},
		"so does running out of memory": {func(p *jobs.RunPolicy) {
			p.FailureRules = []jobs.FailureRule{{OutOfMemory: true, Action: jobs.RestartReplica}}
		},
			steps{OutOfMemory("b-0"), WantKept(), WantAttempt("b-0", 1), WantAttempt("b-1", 0)}},
		"the backoff limit holds": {func(p *jobs.RunPolicy) { p.BackoffLimit = ptr.To[int32](1) },
			steps{Exit("b-0", 1), Exit("b-1", 1), Want(status.Failed, status.ReasonBackoffLimitExceeded), WantChildren("b-1")}},
	} {
		t.Run(name, func(t *testing.T) {
			runPolicy := jobs.RunPolicy{OnFailure: jobs.RestartJob, RestartInPlace: true}
			if c.edit != nil {
				c.edit(&runPolicy)
			}
			Play(t, supervised(runPolicy), c.steps...)
		})
	}
}

func TestAJobSetRestartsInPlace(t *testing.T) {
	replicated := []jobset.ReplicatedJob{fixture.Replicated("a", 1), fixture.Replicated("b", 2)}
	for i := range replicated {
		replicated[i].Template.Spec.Template.Spec.Containers[0].Command = []string{"train"}
	}
	set := fixture.JobSet(jobset.Spec{ReplicatedJobs: replicated, FailurePolicy: &jobset.FailurePolicy{MaxRestarts: 1, RestartStrategy: jobset.InPlaceRestart}})
	Play(t, set, Exit("b-0", 1), WantKept("a-0", "b-0", "b-1"), Want(status.Running), Suspend(), Resume(), Start(), Want(status.Running),
		Exit("a-0", 1), Want(status.Failed, status.ReasonBackoffLimitExceeded), WantChildren())
}

func TestAReplacementSharesTheKeptPodsFreshRendezvous(t *testing.T) {
	spec := pytorch.Spec{
		ReplicaSpecs:  Specs{"Worker": commanded(2)},
		ElasticPolicy: &pytorch.ElasticPolicy{RDZVBackend: "etcd-v2", RDZVHost: "etcd"},
		RunPolicy:     jobs.RunPolicy{OnFailure: jobs.RestartJob, RestartInPlace: true},
	}
	run := Play(t, spec.Job(pytorch.Options{}), Preempt("worker-0"), WantKept("worker-1"))
	made, kept := run.Pod("worker-0"), run.Pod("worker-1")
	if a, b := fixture.Env(made.Spec.Containers[0])["PET_RDZV_ID"], fixture.Env(kept.Spec.Containers[0])["PET_RDZV_ID"]; a != b {
		t.Errorf("the ids are %q and %q", a, b)
	}
	for _, pod := range []*corev1.Pod{made, kept} {
		if order := pod.Annotations["jobkit/order"]; order != `{"attempt":1,"start":true,"restarts":1,"suffix":"-1","noProgress":true}` {
			t.Errorf("%s has the order %s", pod.Name, order)
		}
	}
}

func TestHangs(t *testing.T) {
	const deadline = time.Minute
	work, short := Wait(time.Second), Wait(deadline-time.Second)
	for name, c := range map[string]struct {
		policy jobs.RunPolicy
		steps  steps
	}{
		"a program that prints does not hang": {jobs.RunPolicy{}, steps{Wait(time.Hour), Want(status.Running)}},
		"a hang fails a job that is not retried": {jobs.RunPolicy{},
			steps{work, Hang(), short, Want(status.Running), Wait(2 * time.Second), Want(status.Failed, status.ReasonNoProgress, "no progress for 1m"), WantCounts(1, 0)}},
		"a hang restarts every replica": {jobs.RunPolicy{OnFailure: jobs.RestartReplica},
			steps{work, Hang(), Wait(deadline + time.Second), Want(status.Restarting, "NoProgress"), WantAttempt("b-1", 1), WantKept(), WantCounts(1, 0)}},
		"and in place it keeps their pods": {jobs.RunPolicy{OnFailure: jobs.RestartJob, RestartInPlace: true},
			steps{work, Hang(), Wait(deadline + time.Second), WantKept("a-0", "b-0", "b-1"), Wait(time.Hour), WantCounts(1, 0)}},
		"a rule can match it": {jobs.RunPolicy{FailureRules: []jobs.FailureRule{{Reasons: []string{"NoProgress"}, Action: jobs.RestartJob, Counted: ptr.To(false)}}},
			steps{work, Hang(), Wait(deadline + time.Second), WantAttempt("a-0", 1), WantCounts(0, 0)}},
		"once there are steps, output is not enough": {jobs.RunPolicy{},
			steps{work, Progress("b-1", 1, 0), short, Progress("b-1", 2, 0), short, Progress("b-1", 2, 0), Want(status.Running), Wait(2 * time.Second), Want(status.Failed, "j-b-1")}},
		"a hang on a dead node is a disruption": {jobs.RunPolicy{OnFailure: jobs.RestartJob, RestartInPlace: true},
			steps{work, Silence("b-1"), Hang(), Wait(deadline + 31*time.Second), WantCounts(0, 1), WantKept("a-0", "b-0")}},
		"the warm-up is no hang": {jobs.RunPolicy{ProgressWarmupSeconds: ptr.To[int64](600)},
			steps{work, Hang(), Wait(598 * time.Second), Want(status.Running), Wait(2 * time.Second), Want(status.Failed)}},
		"nor is the wait for a replacement": {jobs.RunPolicy{OnFailure: jobs.RestartReplica},
			steps{work, Exit("b-0", 1), Hang(), Wait(time.Hour), WantCounts(1, 0)}},
	} {
		t.Run(name, func(t *testing.T) {
			c.policy.ProgressDeadlineSeconds = ptr.To(int64(deadline.Seconds()))
			Play(t, supervised(c.policy), c.steps...)
		})
	}
}

func TestProgressIsWrittenOnceAMinuteAtMost(t *testing.T) {
	run := Play(t, supervised(jobs.RunPolicy{ProgressDeadlineSeconds: ptr.To[int64](5)}))
	var times []time.Time
	for step := range int64(200) {
		if err := run.Do(Progress("a-0", step, 200), Wait(time.Second)); err != nil {
			t.Fatal(err)
		}
		times = append(times, run.Status().Progress.Time.Time)
	}
	times = slices.Compact(times)
	for i := 1; i < len(times); i++ {
		if times[i].Sub(times[i-1]) < time.Minute {
			t.Errorf("it was written at %v", times)
		}
	}
	if err := run.Do(Progress("a-0", 200, 200), Finish()); err != nil || len(times) != 4 || run.Status().Summary.Progress != "200/200" {
		t.Errorf("%d writes, and at the end %+v: %v", len(times), run.Status().Summary, err)
	}
}

var eccError = Together(Raise("a-0", "RuntimeError: CUDA error: uncorrectable ECC error encountered"), Exit("a-0", 1))

func TestBadNodes(t *testing.T) {
	nodes := []*corev1.Node{fixture.Node("x"), fixture.Node("y")}
	on := func(node string) Step {
		return holds("a-0 on "+node, func(r *Run) bool { return r.Pod("a-0").Spec.NodeName == node })
	}
	strict := func(want bool) Step {
		return holds("the right affinity", func(r *Run) bool {
			return (r.Pod("a-0").Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil) == want
		})
	}
	broken := fixture.Node("x")
	broken.Status.Conditions = []corev1.NodeCondition{{Type: "GPUProblem", Status: corev1.ConditionTrue}}
	work := Wait(2 * time.Second)
	for name, c := range map[string]struct {
		inPlace bool
		steps   steps
	}{
		"a replacement takes the node last":        {false, steps{on("x"), eccError, Start(), on("y"), strict(false)}},
		"a program's bug says nothing of the node": {false, steps{Exit("a-0", 1), Start(), on("x")}},
		"a preemption says nothing of the node":    {false, steps{Preempt("a-0"), Start(), on("x")}},
		"the node is forgotten in time":            {false, steps{eccError, Start(), Wait(time.Hour), Preempt("a-0"), Start(), on("x")}},
		"a pod stays once, and then leaves":        {true, steps{work, eccError, WantKept("a-0"), work, eccError, WantKept(), Start(), on("y"), strict(true)}},
		"a condition moves it, as a disruption":    {true, steps{Put(broken), WantCounts(0, 1), Want(status.Restarting, "GPUProblem"), Start(), on("y"), strict(true)}},
		"so does a taint":                          {false, steps{Taint("a-0", "other"), WantCounts(0, 0), Taint("a-0", "gpu-fault"), WantCounts(0, 1), Start(), on("y")}},
		"the node explains a crash on it":          {true, steps{Together(eccError, Put(broken)), WantCounts(0, 1), WantKept()}},
	} {
		t.Run(name, func(t *testing.T) {
			avoid := &jobs.NodePolicy{ForSeconds: ptr.To[int64](600), Conditions: []string{"GPUProblem"}, Taints: []string{"gpu-fault"}}
			job := NewJob(Specs{"a": commanded(1)}, jobs.RunPolicy{OnFailure: jobs.RestartJob, RestartInPlace: c.inPlace, AvoidNodes: avoid})
			if err := NewCluster(Options{Nodes: nodes}).Submit(job).Do(append(steps{Start()}, c.steps...)...); err != nil {
				t.Fatal(err)
			}
		})
	}
}

func TestABadNodeNeverKeepsAJobFromRunning(t *testing.T) {
	job := NewJob(Specs{"a": commanded(1)}, jobs.RunPolicy{OnFailure: jobs.RestartJob, AvoidNodes: &jobs.NodePolicy{StrictAfter: ptr.To[int32](1)}})
	run := Play(t, job, eccError)
	pod := run.Pod("a-0")
	pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable, LastTransitionTime: metav1.NewTime(Epoch())}}
	job = run.Job()
	snapshot := jobs.Snapshot{Now: Epoch().Add(29 * time.Second), Live: true, Objects: run.Objects(), Children: []jobs.Child{jobs.ReadPod(job, pod)}}
	if plan, err := jobs.Decide(job, snapshot); err != nil || len(plan.Delete) > 0 || plan.RequeueAfter != time.Second {
		t.Fatalf("too soon: %+v, %v", plan, err)
	}
	snapshot.Now = Epoch().Add(30 * time.Second)
	plan, err := jobs.Decide(job, snapshot)
	if err != nil || len(plan.Delete) != 1 || plan.Status.Failures != 1 {
		t.Fatalf("the pod is not replaced at no charge: %+v, %v", plan, err)
	}
	job.Status = plan.Status
	snapshot.Children = nil
	snapshot.Now = snapshot.Now.Add(time.Minute)
	plan, err = jobs.Decide(job, snapshot)
	if err != nil || len(plan.Create) != 1 {
		t.Fatalf("no pod is made: %+v, %v", plan, err)
	}
	affinity := plan.Create[0].(*corev1.Pod).Spec.Affinity.NodeAffinity
	if affinity.RequiredDuringSchedulingIgnoredDuringExecution != nil || len(affinity.PreferredDuringSchedulingIgnoredDuringExecution) == 0 {
		t.Errorf("the node is not merely taken last: %v", affinity)
	}
}

func TestMistakesInSupervision(t *testing.T) {
	one := ptr.To[int64](1)
	for want, job := range map[string]jobs.Job{
		"spec.replicaSpecs[a].template.spec.containers[0].command: Required": NewJob(Specs{"a": Replicas(1, "")}, jobs.RunPolicy{ProgressDeadlineSeconds: one}),
		"onFailure: Required":             supervised(jobs.RunPolicy{RestartInPlace: true}),
		"overlapAttempts: Forbidden":      supervised(jobs.RunPolicy{RestartInPlace: true, OnFailure: jobs.RestartJob, OverlapAttempts: true}),
		"progressDeadlineSeconds: Invali": supervised(jobs.RunPolicy{ProgressDeadlineSeconds: ptr.To[int64](0)}),
		"progressPattern: Invalid":        supervised(jobs.RunPolicy{ProgressPattern: "("}),
		"progressWarmupSeconds: Forbidde": supervised(jobs.RunPolicy{ProgressWarmupSeconds: one}),
		"every healthy node":              supervised(jobs.RunPolicy{AvoidNodes: &jobs.NodePolicy{Conditions: []string{"Ready"}}}),
		"conditions[0]: Invalid":          supervised(jobs.RunPolicy{AvoidNodes: &jobs.NodePolicy{Conditions: []string{"GPU=yes"}}}),
		"taints[0]: Invalid":              supervised(jobs.RunPolicy{AvoidNodes: &jobs.NodePolicy{Taints: []string{"a=b:NoSchedule"}}}),
	} {
		if errs := jobs.Validate(job); len(errs) != 1 || !strings.Contains(errs[0].Error(), want) {
			t.Errorf("want %q, got %v", want, errs)
		}
	}
	plan, _ := jobs.Decide(supervised(jobs.RunPolicy{ProgressDeadlineSeconds: one}), jobs.Snapshot{Now: Epoch()})
	if message := plan.Status.Condition(status.Stalled).Message; !strings.Contains(message, "--supervisor-image") || len(plan.Create) > 0 {
		t.Errorf("with no image, got %q", message)
	}
}

func TestASupervisorThatIsNotHeardIsReported(t *testing.T) {
	run := Play(t, supervised(jobs.RunPolicy{ProgressDeadlineSeconds: ptr.To[int64](1)}))
	job := run.Job()
	job.Supervisor = supervisor.Options{Image: "supervisor", URL: "http://blocked:8082"}
	snapshot := jobs.Snapshot{Now: time.Now().Add(2 * time.Minute), Live: true, Children: run.Children(), Objects: run.Objects()}
	snapshot.Children = supervisor.NewHub(nil).Supervise(job, snapshot, nil)
	plan, err := jobs.Decide(job, snapshot)
	if stalled := plan.Status.Condition(status.Stalled); err != nil || !plan.Status.Is(status.Running) || !strings.Contains(stalled.Message, "http://blocked:8082") {
		t.Errorf("got %v, %v", plan.Status.Conditions, err)
	}
}
