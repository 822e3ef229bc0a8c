//go:build linux

package agent_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/jobs/supervisor"
)

func TestPatternsAreMatchedInThePod(t *testing.T) {
	const matching, other = "NCCL.*timeout", "matched"
	c := start(t, supervisor.Setup{Hold: true, MessagePatterns: []string{matching, other}}, "sh", "-c", "echo NCCL secret timeout; exit 1")
	reported := *c.until("failed", hasFailed).Result
	// If the operator misses the report, the pod's status has the same.
	exit := &corev1.ContainerStateTerminated{ExitCode: 1, Message: c.file("message")}
	pod := &corev1.Pod{Spec: corev1.PodSpec{RestartPolicy: corev1.RestartPolicyNever, Containers: []corev1.Container{{Name: "main"}}}}
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "main", State: corev1.ContainerState{Terminated: exit}}}
	shown, _ := pods.Ending(pod, "main")

	rules, err := policy.Compile([]policy.FailureRule{
		{Name: "other", MessagePatterns: []string{other}, Action: policy.FailJob},
		{Name: "matching", MessagePatterns: []string{matching}, Action: policy.RestartJob},
	}, "")
	must(t, err)
	for _, result := range []pods.Result{reported, shown} {
		if verdict := policy.Judge("worker", result, "", rules); verdict.Rule != "matching" || result.Message != "" {
			t.Errorf("%+v gets %+v", result, verdict)
		}
	}
}

func TestAnAttemptInheritsNoSharedMemory(t *testing.T) {
	const script = `echo found $(ls shm); touch shm/segment; exit 1`
	t.Run("a restart removes what an attempt has left, and nothing else", func(t *testing.T) {
		c := shellIn(t, nil, script)
		c.until("failed", hasFailed)
		c.order(supervisor.Order{Attempt: 1, Start: true})
		c.until("failed again", hasFailed)
		if log := c.file("log"); strings.Count(log, "found preloaded\n") != 2 {
			t.Error(log)
		}
	})
	t.Run("what may be a sidecar's calls for a new pod", func(t *testing.T) {
		c := shellIn(t, func(pod *corev1.PodSpec) { pod.Containers = append(pod.Containers, corev1.Container{Name: "sidecar"}) }, script)
		c.until("failed", hasFailed)
		c.order(supervisor.Order{Attempt: 1})
		if p := c.until("asked for a new pod", func(p *supervisor.Process) bool { return p.NeedsNewPod }); p.Stopped {
			t.Error("it passes for stopped")
		}
		_, err := os.Stat(filepath.Join(c.folder, "shm", "segment"))
		must(t, err)
	})
}

func TestARepeatedStepIsNoProgressAndAnotherMatchIs(t *testing.T) {
	for line, counts := range map[string]bool{"step 5": false, "evaluating": true} {
		t.Run(line, func(t *testing.T) {
			setup := supervisor.Setup{Pattern: `step (?P<step>\d+)|evaluating`, Deadline: time.Second}
			c := start(t, setup, "sh", "-c", `echo step 5; sleep 2; echo "$0"; echo done; exec sleep 600`, line)
			c.untilPrints("done")
			printed := time.Now()
			activity := c.until("reported", func(p *supervisor.Process) bool { return p.Activity.Heard.After(printed.Add(time.Second)) }).Activity
			if got := activity.Matched.Sub(activity.Step) > time.Second; got != counts {
				t.Errorf("got %+v", activity)
			}
		})
	}
}
