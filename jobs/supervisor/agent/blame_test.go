//go:build linux

package agent_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/jobs/supervisor"
)

// python runs a shell script in which $T is the folder of the test's programs.
func python(t *testing.T, script string) *container {
	folder, err := filepath.Abs("testdata")
	must(t, err)
	setup := supervisor.Setup{Hold: true, Deadline: time.Second, MessagePatterns: []string{"a bad sample"}}
	return start(t, setup, "sh", "-c", "T='"+folder+"'; "+script)
}

func TestTheRanksOwnEndIsReported(t *testing.T) {
	const ranks = "exec python3 $T/launcher.py "
	for script, want := range map[string]string{
		ranks + "follow linger wait": "rank 5, code 1, ValueError, OwnError, 1 matched",
		ranks + "wait exit":          "rank 5, code 42, , OwnError, 1 matched",
		ranks + "helper wait":        "rank 4, code 137, , OwnError, 0 matched",
		ranks + "own-hook wait":      "rank 4, code 1, KeyError, OwnError, 1 matched",
		ranks + "wait hardware":      "rank 5, code 1, RuntimeError, NodeError, 0 matched",

		"touch lost; " + ranks + "wait follow":                         "rank 5, code 1, RuntimeError, LostPeer, 0 matched",
		"python3 $T/launcher.py wait exit; python3 -c pass; exit 1":    "rank 5, code 42, , OwnError, 1 matched",
		"python3 $T/launcher.py wait exit || exit 3":                   "rank 5, code 3, , OwnError, 1 matched",
		"exec python3 $T/train.py own-hook":                            "rank -1, code 1, KeyError, OwnError, 1 matched",
		"python3 $T/train.py exit > /dev/null || exit 1":               "rank -1, code 42, , OwnError, 0 matched",
		"python3 $T/train.py hardware 2> /dev/null; exit 5":            "rank -1, code 5, , , 0 matched",
		"echo 'gloo/transport/tcp/pair.cc: Timed out waiting'; exit 1": "rank -1, code 1, , LostPeer, 0 matched",
	} {
		t.Run(script, func(t *testing.T) {
			c := python(t, script)
			r := c.until("failed", func(p *supervisor.Process) bool { return p.Result != nil }).Result
			got := fmt.Sprintf("rank %d, code %d, %s, %s, %d matched", ptr.Deref(r.Rank, -1), r.Exits[0].Code, r.Exception, r.Symptom, len(r.Matched))
			if got != want || r.Message != "" || strings.Contains(c.file("message"), "sample") {
				t.Errorf("got %s, want %s\n%.3000s", got, want, c.file("log"))
			}
			c.order(supervisor.Order{Start: true, Release: true})
			c.wantExit(int(r.Exits[0].Code))
		})
	}
}

func TestAnExceptionIsReportedBeforeItsRankExits(t *testing.T) {
	c := python(t, "exec python3 $T/launcher.py wait linger")
	if p := c.until("began to fail", func(p *supervisor.Process) bool { return p.Failing != nil }); *p.Failing.Rank != 5 || len(p.Failing.Matched) != 1 || p.Result != nil {
		t.Errorf("got %+v", p.Failing)
	}
}

func TestEachRankWritesItsStacksToTheLog(t *testing.T) {
	c := python(t, "exec python3 $T/launcher.py wait spin wait")
	c.until("got ready", func(*supervisor.Process) bool { return strings.Count(c.file("log"), "ready") == 3 })
	time.Sleep(200 * time.Millisecond) // for each to get past its print
	c.hub.AskForStacks(c.job.Secret, time.Now())
	p := c.until("answered", func(p *supervisor.Process) bool { return p.HasStacks })
	if odd, _ := policy.OddRanks(p.Stacks); len(p.Stacks) != 3 || len(odd) != 1 || odd[0].Rank != 5 {
		t.Errorf("got %+v", p.Stacks)
	}
	if log := c.file("log"); !strings.Contains(log, "stacks of rank 5") || strings.Count(log, "train.py") < 3 || p.Result != nil {
		t.Errorf("the log is:\n%s", log)
	}
}

func TestTheHookTakesNothingFromAProgram(t *testing.T) {
	own := t.TempDir()
	must(t, os.WriteFile(filepath.Join(own, "sitecustomize.py"), []byte("MINE = True\n"), 0o600))
	const program = `
import os, pickle, sitecustomize, sys
class Holder:
    kill = os.kill
Holder().kill(os.getpid(), 0)
assert pickle.loads(pickle.dumps(os.kill)) is os.kill
assert not any(entry.endswith("/python") for entry in sys.path), sys.path
print("mine:", sitecustomize.MINE, "hooked:", "_jobkit_hook" in sys.modules)`
	c := python(t, `PYTHONPATH=$PYTHONPATH:`+own+` exec python3 -c '`+program+`'`)
	c.wantExit(0)
	if log := c.file("log"); log != "mine: True hooked: True\n" {
		t.Errorf("the log is:\n%s", log)
	}
}

func TestAProgramRunsThoughTheHookCannotLoad(t *testing.T) {
	c := python(t, `echo 'this is no Python' > ${PYTHONPATH%%:*}/_jobkit_hook.py; exec python3 -c 'print("ran")'`)
	c.wantExit(0)
	if log := c.file("log"); log != "ran\n" {
		t.Errorf("the log is:\n%s", log)
	}
}
