package supervisor_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/jobs/supervisor"
	"github.com/jobkit/jobkit/status"
)

var options = supervisor.Options{Image: "supervisor", URL: "http://operator"}

// watched is a job of three workers with a deadline of a minute, whose programs were last heard now and last printed an hour ago.
func watched() jobs.Topology {
	job := jobstest.NewJob(jobstest.Specs{"Worker": jobstest.Replicas(3, "")}, jobs.RunPolicy{ProgressDeadlineSeconds: ptr.To[int64](60)})
	job.Status.ReplicaStatuses = map[string]status.Replicas{"Worker": {Started: true}}
	t := jobs.Topology{Job: job, Now: second(3600)}
	for index := range int32(3) {
		child := jobs.ReadPod(job, jobstest.NewPod(job, "Worker", 2-index).Ready().Pod)
		child.Process = &supervisor.Process{Heard: true, Holds: true, Activity: policy.Activity{Started: second(0), Heard: t.Now}}
		t.Children = append(t.Children, child)
	}
	return t
}

func TestWhenAJobHangs(t *testing.T) {
	succeed := func(t *jobs.Topology) {
		t.Children[0].Result, t.Children[0].Ready = &pods.Result{Outcome: pods.Success}, false
	}
	record := func(indexes status.Indexes) func(*jobs.Topology) {
		return func(t *jobs.Topology) {
			t.Job.Status.ReplicaStatuses["Worker"] = status.Replicas{Started: true, SucceededIndexes: indexes}
		}
	}
	remove := func(t *jobs.Topology) { t.Children = t.Children[1:] }
	removeLast := func(t *jobs.Topology) { t.Children = t.Children[:2] }
	choose := func(t *jobs.Topology) { t.Job.Roles[0].Indexes = []int32{0, 1, 5} }
	unready := func(t *jobs.Topology) { t.Children[0].Ready = false }
	older := func(t *jobs.Topology) { t.Children[0].Process.Attempt-- }
	silence := func(t *jobs.Topology) { t.Children[0].Process.Activity.Heard = second(1) }
	lose := func(t *jobs.Topology) {
		t.Children[0].UnreachableSince, t.Children[0].Process.Idle, t.Children[0].Process.Holds = second(1), true, false
	}
	type edits = []func(*jobs.Topology)
	for name, c := range map[string]struct {
		edits edits
		want  string
	}{
		"the lowest index is named":                       {nil, "worker 0"},
		"a replica that has just succeeded is not missed": {edits{succeed}, "worker 0"},
		"nor is one whose pod has gone since":             {edits{record("2"), remove}, "worker 0"},
		"a success counts once":                           {edits{succeed, record("2"), removeLast}, ""},
		"a success beyond the role's size does not count": {edits{record("3"), remove}, ""},
		"one of its chosen indexes does":                  {edits{choose, record("5"), remove}, "worker 0"},
		"one that was not chosen does not":                {edits{choose, record("2"), remove}, ""},
		"a program that runs need not be ready":           {edits{unready}, "worker 0"},
		"one of an older attempt has not begun":           {edits{unready, older}, ""},
		"a silent supervisor is the cause":                {edits{silence}, "worker 2, no longer heard"},
		"a dead node does not stop the clock":             {edits{lose, silence}, "worker 2, no longer heard"},
	} {
		topology := watched()
		for _, edit := range c.edits {
			edit(&topology)
		}
		findings, err := options.Check(topology)
		var got string
		for _, finding := range findings.Failed {
			if got = fmt.Sprint("worker ", finding.Index); finding.Disruption && strings.HasSuffix(finding.Message, "no longer heard") {
				got += ", no longer heard"
			}
		}
		if err != nil || got != c.want {
			t.Errorf("%s: got %q and %v", name, got, err)
		}
	}
}

func TestThePluginWrapsTheMainContainer(t *testing.T) {
	topology := watched()
	topology.Job.Policy.FailureRules = []jobs.FailureRule{{Action: jobs.FailJob, MessagePatterns: []string{"NaN"}}}
	wiring, err := options.Wire(topology)
	if err != nil {
		t.Fatal(err)
	}
	pod := podWith("proxy")
	pod.Spec.Containers = append(pod.Spec.Containers, corev1.Container{Name: "trainer", Command: []string{"train"}})
	wiring.Edit(jobs.Draft{Replica: jobs.Replica{Role: "Worker"}, Pod: pod, MainContainer: "trainer"})
	if config := configIn(t, &pod.Spec.Containers[1]); !slices.Equal(config.MessagePatterns, []string{"NaN"}) || !*wiring.Resources[0].Object.(*corev1.Secret).Immutable {
		t.Errorf("got %+v", config)
	}
	if strings.Join(wiring.Warnings, "") != "" {
		t.Errorf("pods that have a supervisor give the warnings %q", wiring.Warnings)
	}
	if _, err := (supervisor.Options{Image: "supervisor"}).Wire(topology); err == nil {
		t.Error("it needs no URL")
	}
}

func TestAnUnheardSupervisorHasAMinuteFromItsPodsReadiness(t *testing.T) {
	topology := watched()
	topology.Job.Policy = jobs.RunPolicy{ProgressPattern: "step"}
	for i := range topology.Children {
		child := &topology.Children[i]
		child.Node = "a"
		child.Process = &supervisor.Process{Since: second(0)}
		child.Pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, LastTransitionTime: metav1.NewTime(second(3590))}}
	}
	if wiring, _ := options.Wire(topology); wiring.Problem != nil || wiring.RequeueAfter != 50*time.Second {
		t.Errorf("got %+v", wiring)
	}
	topology.Now = second(3650)
	topology.Children[1].Process, topology.Children[1].Ready = nil, false
	if wiring, _ := options.Wire(topology); wiring.Problem == nil || !strings.Contains(wiring.Problem.Message, "j-worker-0 on node a") || strings.Join(wiring.Warnings, "") != "" {
		t.Errorf("got %+v", wiring)
	}
}
