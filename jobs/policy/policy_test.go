package policy_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
)

const (
	fail, replica = policy.FailJob, policy.RestartReplica
	role, job     = policy.RestartRole, policy.RestartJob
)

var disrupted = pods.Result{Outcome: pods.Disruption}

func TestJudgeWithNoRule(t *testing.T) {
	for name, c := range map[string]struct {
		result    pods.Result
		restart   policy.RestartPolicy
		otherwise policy.Action
		want      policy.Verdict
	}{
		"no result":                  {pods.Result{}, "", job, policy.Verdict{}},
		"a success":                  {pods.Result{Outcome: pods.Success}, "", job, policy.Verdict{}},
		"no policy":                  {exited(137), "", "", policy.Verdict{Action: fail, Counted: true}},
		"127":                        {exited(127), policy.RestartExitCode, "", policy.Verdict{Action: fail, Counted: true}},
		"128":                        {exited(128), policy.RestartExitCode, "", policy.Verdict{Action: replica, Counted: true}},
		"no exit code":               {pods.Result{Outcome: pods.Failure}, policy.RestartExitCode, "", policy.Verdict{Action: replica, Counted: true}},
		"OnFailure":                  {exited(1), policy.RestartOnFailure, "", policy.Verdict{Action: replica, Counted: true}},
		"an action for the rest":     {exited(1), policy.RestartNever, role, policy.Verdict{Action: role, Counted: true}},
		"a disruption":               {disrupted, policy.RestartNever, "", policy.Verdict{Action: replica}},
		"a disruption and FailJob":   {disrupted, policy.RestartNever, fail, policy.Verdict{Action: replica}},
		"a disruption and a restart": {disrupted, policy.RestartNever, job, policy.Verdict{Action: job}},
	} {
		rules, err := policy.Compile(nil, c.otherwise)
		if got := policy.Judge("worker", c.result, c.restart, rules); got != c.want || err != nil {
			t.Errorf("%s: got %+v and %v", name, got, err)
		}
	}
}

func TestCompileNamesEachMistakeAndKeepsTheRest(t *testing.T) {
	rules, err := policy.Compile([]policy.FailureRule{
		{Action: fail, MessagePatterns: []string{"("}}, {Action: replica, MessagePatterns: []string{"[", "NCCL"}}, {Action: "Retry", ExitCodes: []int32{0}},
	}, "Ignore")
	for _, want := range []string{`"Ignore"`, "rule 0: messagePatterns", "rule 1: messagePatterns", `rule 2: the action "Retry"`, "rule 2: exitCodes"} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("want %q in %v", want, err)
		}
	}
	if got := policy.Judge("", pods.Result{Outcome: pods.Failure, Message: "( NCCL"}, "", rules); got.Rule != "1" {
		t.Errorf("got %+v", got)
	}
	if _, err := policy.Compile([]policy.FailureRule{{Action: fail}, {Action: replica}, {Action: role}}, job); err != nil {
		t.Error(err)
	}
}

// incident has the role that its name begins with. It is a disruption if its name ends in "!".
func incident(name string, second int, action policy.Action) policy.Incident {
	made := policy.Incident{Name: name, Role: name[:1], Result: exited(1), Verdict: policy.Verdict{Action: action, Counted: true}}
	if strings.HasSuffix(name, "!") {
		made.Result, made.Verdict.Counted = disrupted, false
	}
	if second > 0 {
		made.Result.Time = noon.Add(time.Duration(second) * time.Second)
	}
	return made
}

func TestRootCauses(t *testing.T) {
	type all = []policy.Incident
	for name, c := range map[string]struct {
		incidents all
		want      string
	}{
		"single restarts all count, by time":     {all{incident("a0", 0, replica), incident("a1", 2, replica), incident("a2", 1, replica), incident("a3", 0, replica), incident("a4", 1, "")}, "a2 a1 a0 a3"},
		"the first to restart the job":           {all{incident("a0", 2, job), incident("b0", 1, job), incident("b1", 3, replica)}, "b0"},
		"a later disruption outranks a failure":  {all{incident("a0", 1, job), incident("b0!", 2, job), incident("b1!", 3, job)}, "b0!"},
		"a failure does not explain a fatal one": {all{incident("a0", 1, job), incident("b0", 2, fail)}, "a0 b0"},
		"a disruption does":                      {all{incident("a0!", 2, job), incident("b0", 1, fail)}, "a0!"},
		"but not a fatal disruption":             {all{incident("a0!", 1, job), incident("b0!", 2, fail)}, "a0! b0!"},
		"each role has its own":                  {all{incident("a0", 1, role), incident("a1", 2, role), incident("b0", 3, role), incident("b1!", 4, role)}, "a0 b1!"},
		"the job's restart covers a role's":      {all{incident("a0", 1, role), incident("a1", 2, job)}, "a1"},
		"a role's disruption covers its peer's call for the job's": {
			all{incident("a0", 1, job), incident("a1!", 2, role), incident("b0", 3, replica)}, "a1! b0"},
		"but not another role's": {all{incident("a0", 1, job), incident("a1!", 2, role), incident("b0", 3, job)}, "b0"},
	} {
		var got []string
		for _, cause := range policy.RootCauses(c.incidents) {
			got = append(got, cause.Name)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestFirstFatal(t *testing.T) {
	one := ptr.To[int32](1)
	ruled, free := incident("a0", 1, fail), incident("a0", 1, replica)
	ruled.Verdict.Rule, free.Verdict.Counted = "bad", false
	for want, c := range map[string]struct {
		counts policy.Counts
		causes []policy.Incident
	}{
		"<nil>":                               {policy.Counts{}, []policy.Incident{incident("a0", 1, replica), incident("a1!", 1, replica)}},
		"<nil> after the limits were lowered": {policy.Counts{Failures: 5, Disruptions: 5}, []policy.Incident{free}},
		"ReplicaFailed a0 failed: container trainer exited with code 1":                                {causes: []policy.Incident{incident("a0", 1, fail)}},
		"FailureRuleMatched a0 failed: container trainer exited with code 1; failure rule bad matched": {causes: []policy.Incident{ruled}},
		"DisruptionLimitExceeded a1! was disrupted; that is disruption 2, and the limit is 1":          {causes: []policy.Incident{incident("a0!", 1, job), incident("a1!", 2, job)}},
	} {
		got := "<nil>"
		if fatal := policy.FirstFatal(c.counts, c.causes, policy.Limits{Failures: one, Disruptions: one}); fatal != nil {
			got = fatal.Reason + " " + fatal.Message
		}
		if got != strings.TrimSuffix(want, " after the limits were lowered") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTimes(t *testing.T) {
	for incidents, want := range map[int32]time.Duration{-1: 0, 1: 0, 2: time.Second, 10: 256 * time.Second, 11: 5 * time.Minute, math.MaxInt32: 5 * time.Minute} {
		if got := policy.Backoff(incidents); got != want {
			t.Errorf("after %d incidents: %s", incidents, got)
		}
	}
	start := ptr.To(metav1.NewTime(noon))
	for want, got := range map[string][]string{
		"false 0s": {
			fmt.Sprint(policy.Deadline(nil, ptr.To[int64](1), noon)), fmt.Sprint(policy.Deadline(&metav1.Time{}, ptr.To[int64](1), noon)),
			fmt.Sprint(policy.Deadline(start, nil, noon)), fmt.Sprint(policy.Deadline(start, ptr.To[int64](-1), noon)), fmt.Sprint(policy.TTL(start, nil, noon)),
		},
		"true 0s":           {fmt.Sprint(policy.Deadline(start, ptr.To[int64](1), noon.Add(time.Hour))), fmt.Sprint(policy.TTL(start, ptr.To[int32](0), noon))},
		"false 876000h0m0s": {fmt.Sprint(policy.Deadline(start, ptr.To(int64(math.MaxInt64)), noon))},
	} {
		for i := range got {
			if got[i] != want {
				t.Errorf("case %d: got %s, want %s", i, got[i], want)
			}
		}
	}
}

func TestSuccessAndItsTime(t *testing.T) {
	at := func(index int32, second int) policy.Finish {
		return policy.Finish{Index: index, Time: noon.Add(time.Duration(second) * time.Second)}
	}
	three := policy.Progress{Role: "Worker", Replicas: 3, Succeeded: []policy.Finish{at(2, 1), at(0, 9), at(3, 0), at(-1, 0), at(0, 5)}}
	gapped := policy.Progress{Role: "Worker", Replicas: 2, Indexes: []int32{0, 2}, Succeeded: three.Succeeded}
	type rules = []policy.SuccessRule
	const never = -1
	for name, c := range map[string]struct {
		rules rules
		role  policy.Progress
		want  int
	}{
		"repeated and foreign indexes do not count": {nil, three, never},
		"the second of them":                        {rules{{AtLeast: ptr.To[int32](2)}}, three, 5},
		"the later of two rules":                    {rules{{Index: ptr.To[int32](0)}, {Roles: []string{"worker"}, AtLeast: ptr.To[int32](1)}}, three, 5},
		"an index that runs":                        {rules{{Index: ptr.To[int32](1)}}, three, never},
		"an index that the role lacks":              {rules{{Index: ptr.To[int32](3)}}, three, never},
		"chosen indexes":                            {nil, gapped, 5},
		"no indexes granted yet":                    {nil, policy.Progress{Replicas: 1, Indexes: []int32{}}, never},
		"a mistyped role":                           {rules{{Roles: []string{"Worker", "Mastr"}}}, gapped, never},
		"no replicas":                               {nil, policy.Progress{}, never},
		"at least none":                             {rules{{AtLeast: ptr.To[int32](0)}}, three, never},
	} {
		when, succeeded := policy.Succeeded(c.rules, c.role)
		if succeeded != (c.want != never) || (succeeded && !when.Equal(at(0, c.want).Time)) {
			t.Errorf("%s: got %t at %s", name, succeeded, when)
		}
	}

	three.Ready = 1
	if !three.Running() || three.Complete() || !gapped.Complete() || (policy.Progress{Replicas: 3, MinReplicas: 2, Ready: 1}).Running() {
		t.Error("a role is running or complete at the wrong count")
	}
}

func TestCleanUp(t *testing.T) {
	all := []corev1.Pod{
		{ObjectMeta: metav1.ObjectMeta{Name: "ended"}, Status: corev1.PodStatus{Phase: corev1.PodSucceeded}},
		{ObjectMeta: metav1.ObjectMeta{Name: "live"}},
		{ObjectMeta: metav1.ObjectMeta{Name: "going", DeletionTimestamp: ptr.To(metav1.NewTime(noon))}},
	}
	for cleanUp, want := range map[policy.CleanUp]string{
		{}: "", {Stopped: true}: "live", {Policy: policy.CleanRunning}: "live", {Policy: policy.CleanAll}: "endedlive",
	} {
		got := ""
		doomed, _ := cleanUp.Pods(all, "", noon)
		for _, pod := range doomed {
			got += pod.Name
		}
		if got != want {
			t.Errorf("%+v deletes %q", cleanUp, got)
		}
	}
}
