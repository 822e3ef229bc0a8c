//go:build linux

package agent_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/protocol"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/jobs/supervisor"
)

// warmProgram runs warm.py with a folder, a module, arguments and a rank of its own in each attempt, and waits until a waiter is ready.
func warmProgram(t *testing.T) *container {
	testdata, err := filepath.Abs("testdata")
	must(t, err)
	c := start(t, supervisor.Setup{Hold: true, WarmStart: true, Deadline: time.Second}, "sh", "-c", `
		[ -d site-packages ] || cp -r '`+testdata+`/site-packages' .
		export PYTHONPATH=$PYTHONPATH:$PWD/site-packages PYTHONDONTWRITEBYTECODE=1 RANK=1$JOB_ATTEMPT PYENV_DIR=/
		[ ! -e setting ] || export OTHER=1
		exec 7>>seventh
		mkdir in-$JOB_ATTEMPT; cd in-$JOB_ATTEMPT; echo "VALUE = 2$JOB_ATTEMPT" > own.py
		[ ! -e ../weakref.py ] || cp ../weakref.py .
		trap '' HUP
		exec python3 '`+testdata+`/warm.py' --try $JOB_ATTEMPT`)
	c.untilWaiting()
	return c
}

func (c *container) untilWaiting() {
	c.Helper()
	c.until("had a waiter", func(*supervisor.Process) bool {
		sockets, _ := filepath.Glob(filepath.Join(c.folder, "python/warm/*.socket"))
		return len(sockets) > 0
	})
}

// restart returns the line in which the next attempt says what it has.
func (c *container) restart(order supervisor.Order) string {
	c.Helper()
	c.order(supervisor.Order{Attempt: order.Attempt})
	c.until("stopped", func(p *supervisor.Process) bool { return p.Stopped })
	order.Start = true
	c.order(order)
	line := regexp.MustCompile(fmt.Sprintf(`(?m)^attempt %d (.*)\n`, order.Attempt))
	c.until("ran", func(*supervisor.Process) bool { return line.MatchString(c.file("log")) })
	return line.FindStringSubmatch(c.file("log"))[1]
}

func TestAWarmStartGivesAProgramWhatAColdOneWould(t *testing.T) {
	c := warmProgram(t)
	for attempt := int32(1); attempt <= 2; attempt++ {
		want := fmt.Sprintf("['harmless'] 1%[1]d mine 2%[1]d ['--try', '%[1]d'] in-%[1]d __main__ SIG_IGN", attempt)
		if got := c.restart(supervisor.Order{Attempt: attempt}); got != want {
			t.Errorf("got %s, want %s\n%s", got, want, c.file("log"))
		}
	}
	log := c.file("log")
	draws := regexp.MustCompile(`drew .*`).FindAllString(log, -1)
	if draws[1] == draws[2] || c.file("seventh") != "012" || strings.Count(log, "stopped in 1") != 1 || strings.Count(log, "harmless is imported") != 3 {
		t.Errorf("descriptor 7 has had %q, and the log is:\n%s", c.file("seventh"), log)
	}
	for _, reason := range []string{"reads_rank reads RANK", "it starts a thread", "/dev/zero", "generator of random", "reads_setting reads SETTING"} {
		if !strings.Contains(log, reason) {
			t.Errorf("the log does not say %q:\n%s", reason, log)
		}
	}
}

func TestAStartIsColdWhenInDoubt(t *testing.T) {
	write := func(name string) func(*container) {
		return func(c *container) {
			must(c.T, os.WriteFile(filepath.Join(c.folder, name), []byte("import random\nGENERATOR = random\n"), 0o600))
		}
	}
	for reason, change := range map[string]func(*container){
		"the variable OTHER has changed": write("setting"),
		"harmless.py has changed":        write("site-packages/harmless.py"),
		"site-packages has changed":      write("site-packages/newly_installed.py"),
		"has the name of a library":      write("weakref.py"),
		"warm and made no progress":      func(c *container) { c.restart(supervisor.Order{Attempt: 1, NoProgress: true}) },
	} {
		t.Run(reason, func(t *testing.T) {
			c := warmProgram(t)
			change(c)
			if got := c.restart(supervisor.Order{Attempt: 2, NoProgress: true}); !strings.HasPrefix(got, "[] 12") {
				t.Errorf("got %s", got)
			}
			c.untilPrints(reason)
			c.untilWaiting()
			if got := c.restart(supervisor.Order{Attempt: 3}); !strings.HasPrefix(got, "['harmless']") && reason != "harmless.py has changed" && reason != "has the name of a library" {
				t.Errorf("the next start has %s\n%s", got, c.file("log"))
			}
		})
	}
}

func TestARestartBeginsAtTheExceptionAndLetsThatRankFinish(t *testing.T) {
	testdata, err := filepath.Abs("testdata")
	must(t, err)
	c := start(t, supervisor.Setup{Hold: true, WarmStart: true}, "sh", "-c", `
		mkdir in; cd in; echo "VALUE = 1" > own.py; touch ../crash
		exec 7>/dev/null env PYTHONPATH=$PYTHONPATH:'`+testdata+`/site-packages' PYTHONDONTWRITEBYTECODE=1 PMI_RANK=0 python3 '`+testdata+`/warm.py'`)
	c.until("failed", func(p *supervisor.Process) bool { return p.Result != nil })
	c.order(supervisor.Order{Attempt: 1})
	c.untilPrints("stopping")
	time.Sleep(300 * time.Millisecond) // a signal that comes too soon would have come by now
	must(t, os.WriteFile(filepath.Join(c.folder, "may-save"), nil, 0o600))
	c.until("stopped", func(p *supervisor.Process) bool { return p.Stopped })
	if log := c.file("log"); !strings.Contains(log, "saved") || strings.Contains(log, "stopped in") {
		t.Errorf("the log is:\n%s", log)
	}
}

func TestTheStartCheck(t *testing.T) {
	checked := func(t *testing.T, command ...string) *container {
		setup := supervisor.Setup{Hold: true, StartCheck: &policy.StartCheck{Command: command, TimeoutSeconds: ptr.To[int64](2), PeriodSeconds: ptr.To[int64](1)}}
		return start(t, setup, "sh", "-c", "echo attempt $JOB_ATTEMPT runs; exec sleep 600")
	}
	wantEnding := func(c *container, code int, want pods.Outcome) {
		c.wantExit(code)
		exit := corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: int32(code), Message: c.file("message")}}
		pod := c.job.Children[0].Object.(*corev1.Pod).DeepCopy()
		pod.Status = corev1.PodStatus{Phase: corev1.PodFailed, ContainerStatuses: []corev1.ContainerStatus{{Name: "main", State: exit}}}
		if got, _ := pods.Ending(pod, "main"); got.Outcome != want || strings.Contains(c.file("log"), "attempt 1 runs") {
			c.Errorf("got %+v\n%s", got, c.file("log"))
		}
	}
	for name, next := range map[string]supervisor.Order{"runs before each attempt": {Attempt: 1, Start: true}, "runs in a spare": {Attempt: 1, Standby: true}} {
		t.Run(name, func(t *testing.T) {
			c := checked(t, "sh", "-c", "exit $(( JOB_ATTEMPT * 5 ))")
			c.untilPrints("attempt 0 runs")
			c.order(next)
			wantEnding(c, 5, pods.Disruption)
		})
	}
	t.Run("fails if it does not end", func(t *testing.T) { wantEnding(checked(t, "sleep", "600"), 124, pods.Disruption) })
	t.Run("blames no node if it does not exist", func(t *testing.T) { wantEnding(checked(t, "chekc"), 128, pods.Failure) })
}

func TestAnOrderCarriesARanksVariables(t *testing.T) {
	c := start(t, supervisor.Setup{Hold: true, Variables: map[string]string{"RANK": "1", protocol.AwaitedVariable: ""}}, "sh", "-c", "echo rank $RANK $(RANK).; exec sleep 600")
	c.untilPrints("rank 1 1.")
	next := supervisor.Order{Attempt: 1, Start: true}
	c.order(next)
	c.until("stopped", func(p *supervisor.Process) bool { return p.Stopped })
	hostfile := filepath.Join(c.folder, "hostfile")
	supervisor.SetOrder(c.job.Children[0].Object.(*corev1.Pod), next, map[string]string{"RANK": "0", protocol.AwaitedVariable: protocol.Digest("new") + " " + hostfile})
	c.order(next)
	time.Sleep(500 * time.Millisecond)
	if log := c.file("log"); strings.Count(log, "rank") != 1 {
		t.Errorf("it started before it had its variables and its file:\n%s", log)
	}
	must(t, os.WriteFile(hostfile, []byte("new"), 0o600))
	c.untilPrints("rank 0 0.")
}
