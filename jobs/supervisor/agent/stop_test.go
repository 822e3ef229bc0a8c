//go:build linux

package agent_test

import (
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs/supervisor"
)

// saver takes longer than two seconds to save on SIGTERM, and says so each time that it gets one.
const saver = `trap 'echo told; sleep 3; echo saved; exit 1' TERM; echo ready; while :; do sleep 0.05; done`

func shellIn(t *testing.T, edit func(*corev1.PodSpec), script string, args ...string) *container {
	return startIn(t, variation{pod: edit}, supervisor.Setup{Hold: true, Deadline: time.Second}, append([]string{"bash", "-c", script, "bash"}, args...)...)
}

func (c *container) stop() {
	c.Helper()
	c.order(supervisor.Order{Attempt: 1})
	c.until("stopped", func(p *supervisor.Process) bool { return p.Stopped })
}

func (c *container) wantPrinted(want ...string) {
	c.Helper()
	lines := slices.DeleteFunc(strings.Fields(c.file("log")), func(word string) bool { return !slices.Contains(want, word) })
	if !slices.Equal(lines, want) {
		c.Errorf("want %q, and it printed:\n%s", want, c.file("log"))
	}
}

// The grace period is an hour, so a test in which the supervisor waits needlessly fails too.
func TestARestartGivesTheGracePeriod(t *testing.T) {
	for name, script := range map[string]string{
		"to the command":                              saver,
		"to a program under a shell":                  `bash -c "$1"; echo`,
		"to a rank whose launcher passes it on":       `trap 'kill $rank; wait $rank; exit' TERM; bash -c "$1" & rank=$!; wait`,
		"to a process that the command did not start": `(bash -c "$1" &); exec sleep 600`,
	} {
		t.Run(name, func(t *testing.T) {
			c := shellIn(t, nil, script, saver)
			c.untilPrints("ready")
			c.stop()
			c.wantPrinted("told", "saved")
		})
	}
	t.Run("to a program that ignores the signal while it saves", func(t *testing.T) {
		c := shellIn(t, nil, `bash -c "$1"; echo`, `trap '' TERM; echo ready; sleep 4; echo saved`)
		c.untilPrints("ready")
		c.stop()
		c.wantPrinted("saved")
	})
	t.Run("and no more", func(t *testing.T) {
		c := shellIn(t, func(pod *corev1.PodSpec) { pod.TerminationGracePeriodSeconds = ptr.To[int64](1) }, `trap '' TERM; echo ready; sleep 600`)
		c.untilPrints("ready")
		c.stop()
	})
}

func TestARestartRunsTheHookAndSendsTheStopSignal(t *testing.T) {
	withHook := func(pod *corev1.PodSpec) {
		hook := &corev1.ExecAction{Command: []string{"sh", "-c", "sleep 0.5; echo hook > hooked"}}
		pod.Containers[0].Lifecycle = &corev1.Lifecycle{PreStop: &corev1.LifecycleHandler{Exec: hook}, StopSignal: ptr.To(corev1.SIGUSR1)}
	}
	c := shellIn(t, withHook, `trap 'cat hooked; echo signal; exit 1' USR1; echo ready; while :; do sleep 0.05; done`)
	c.untilPrints("ready")
	c.stop()
	c.wantPrinted("hook", "signal")
}

func TestADeletionGivesTheGracePeriod(t *testing.T) {
	for name, c := range map[string]struct {
		command []string
		prints  []string
	}{
		"a program under a shell saves":         {[]string{"bash", "-c", `bash -c "$0"; echo uploaded`, saver}, []string{"told", "saved", "uploaded"}},
		"a program with no handler finishes":    {[]string{"bash", "-c", `echo ready; sleep 3 && echo finished; echo uploaded`}, []string{"finished", "uploaded"}},
		"a program under another wrapper saves": {[]string{"find", ".", "-maxdepth", "0", "-exec", "bash", "-c", saver, ";"}, []string{"told", "saved"}},
	} {
		t.Run(name, func(t *testing.T) {
			running := start(t, supervisor.Setup{Hold: true}, c.command...)
			running.untilPrints("ready")
			must(t, running.cmd.Process.Signal(syscall.SIGTERM))
			_ = running.cmd.Wait() // its code is the wrapper's business
			running.wantPrinted(c.prints...)
		})
	}
}

func TestAnImagesOwnStopSignalEndsTheContainer(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGUSR2} {
		t.Run(signal.String(), func(t *testing.T) {
			c := shellIn(t, nil, `trap 'exit 9' INT USR2; echo ready; while :; do sleep 0.05; done`)
			c.untilPrints("ready")
			must(t, c.cmd.Process.Signal(signal))
			if p := c.until("left", func(p *supervisor.Process) bool { return p.Leaving || p.Result != nil }); p.Result != nil {
				t.Fatal("it holds the exit as a failure")
			}
			c.wantExit(9)
		})
	}
}
