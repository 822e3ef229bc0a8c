//go:build linux

package agent_test

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/protocol"
	"github.com/jobkit/jobkit/jobs/supervisor"
	"github.com/jobkit/jobkit/jobs/supervisor/agent"
)

// TestMain lets the test binary be the supervisor.
func TestMain(m *testing.M) {
	if os.Getenv(protocol.ConfigVariable) != "" {
		os.Exit(agent.Main(os.Args[1:]))
	}
	os.Exit(m.Run())
}

// A container is a real supervisor with a real hub, and folders in place of its volumes.
type container struct {
	*testing.T
	hub    *supervisor.Hub
	job    supervisor.Job
	folder string
	cmd    *exec.Cmd
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, setup supervisor.Setup, command ...string) *container {
	return startIn(t, variation{}, setup, command...)
}

// A variation changes a container's pod, or stands between its supervisor and its hub.
type variation struct {
	pod     func(*corev1.PodSpec)
	network func(hub http.Handler) http.Handler
}

func startIn(t *testing.T, vary variation, setup supervisor.Setup, command ...string) *container {
	t.Parallel()
	c := &container{T: t, hub: supervisor.NewHub(nil), folder: t.TempDir()}
	var handler http.Handler = c.hub
	if vary.network != nil {
		handler = vary.network(handler)
	}
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	setup.Options = supervisor.Options{Image: "supervisor", URL: server.URL}
	setup.Secret = types.NamespacedName{Namespace: "team", Name: "key"}
	setup.Order = &supervisor.Order{Start: true}
	pod := &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Command: command, Env: []corev1.EnvVar{{Name: "PET_RDZV_ID", Value: "id"}}}}}}
	pod.UID = "uid"
	pod.Spec.TerminationGracePeriodSeconds = ptr.To[int64](3600)
	if vary.pod != nil {
		vary.pod(&pod.Spec)
	}
	must(t, supervisor.Wrap(pod, setup))
	key, err := supervisor.NewKey(rand.Reader)
	must(t, err)
	c.job = supervisor.Job{Secret: setup.Secret, Key: key, Children: []supervisor.Child{{Object: pod, Order: *setup.Order}}}
	c.hub.Direct(c.job)
	must(t, os.WriteFile(filepath.Join(c.folder, protocol.KeyFile), key[protocol.KeyFile], 0o600))
	must(t, os.WriteFile(filepath.Join(c.folder, protocol.OrderFile), []byte(pod.Annotations[protocol.OrderAnnotation]), 0o600))

	main := pod.Spec.Containers[0]
	var config protocol.Config
	must(t, json.Unmarshal([]byte(strings.ReplaceAll(main.Env[0].Value, "$$", "$")), &config))
	config.Folder = c.folder
	config.OrdersFolder = c.folder
	config.MessageFile = filepath.Join(c.folder, "message")
	must(t, os.MkdirAll(filepath.Join(c.folder, "shm", "preloaded"), 0o700))
	config.MemoryFolders = []string{filepath.Join(c.folder, "shm")}
	encoded, err := json.Marshal(config)
	must(t, err)
	log, err := os.Create(filepath.Join(c.folder, "log"))
	must(t, err)
	c.cmd = exec.Command(os.Args[0], main.Command[1:]...)
	c.cmd.Dir = c.folder
	c.cmd.Stdout = log
	c.cmd.Stderr = log
	c.cmd.Env = append(os.Environ(), protocol.ConfigVariable+"="+string(encoded), "PET_RDZV_ID=id", "JOB_ATTEMPT=0",
		protocol.ChildVariable+"=uid", protocol.PodVariable+"=uid", protocol.StepVariable+"="+filepath.Join(c.folder, "step"))
	c.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	must(t, c.cmd.Start())
	t.Cleanup(func() {
		_ = syscall.Kill(-c.cmd.Process.Pid, syscall.SIGKILL) // as the end of a container does; all may have exited
		_ = c.cmd.Wait()
	})
	return c
}

func shell(t *testing.T, script string) *container {
	return start(t, supervisor.Setup{Hold: true, Deadline: time.Second}, "sh", "-c", script)
}

func (c *container) file(name string) string {
	text, _ := os.ReadFile(filepath.Join(c.folder, name))
	return string(text)
}

func (c *container) until(what string, holds func(*supervisor.Process) bool) *supervisor.Process {
	c.Helper()
	for end := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		process := c.hub.Direct(c.job)[0]
		if holds(process) {
			return process
		}
		if time.Now().After(end) {
			c.Fatalf("it never %s: %+v\n%s", what, process, c.file("log"))
		}
	}
}

func (c *container) untilPrints(text string) {
	c.Helper()
	c.until("printed "+text, func(*supervisor.Process) bool { return strings.Contains(c.file("log"), text) })
}

func (c *container) order(order supervisor.Order) {
	c.job.Children[0].Order = order
	c.hub.Direct(c.job)
}

func (c *container) wantExit(code int) {
	c.Helper()
	_ = c.cmd.Wait() // the code says it all
	if got := c.cmd.ProcessState.ExitCode(); got != code {
		c.Errorf("it exited with %d, want %d:\n%s", got, code, c.file("log"))
	}
}

func TestAFailureIsHeldAndTheCommandRunsAgainWithFreshValues(t *testing.T) {
	c := shell(t, `echo "$JOB_ATTEMPT $JOB_RESTARTS $PET_RDZV_ID" $(JOB_ATTEMPT) '$(PET_RDZV_ID)'; echo bad data >&2; exit 7`)
	result := c.until("failed", func(p *supervisor.Process) bool { return p.Result != nil }).Result
	if result.Exits[0].Code != 7 {
		t.Errorf("got %+v", result)
	}
	c.order(supervisor.Order{Attempt: 4})
	c.until("stopped", func(p *supervisor.Process) bool { return p.Stopped && p.Result == nil })
	c.order(supervisor.Order{Attempt: 4, Start: true, Restarts: 3, Suffix: "-2"})
	c.untilPrints("4 3 id-2 4 id-2\n")
	if p := c.until("failed again", func(p *supervisor.Process) bool { return p.Result != nil }); p.Worked {
		t.Error("starting and crashing passed for work")
	}
	c.order(supervisor.Order{Attempt: 4, Start: true, Release: true})
	c.wantExit(7)
}

func TestARestartEndsTheWholeTree(t *testing.T) {
	c := shell(t, `(trap '' TERM; setsid sh -c 'echo $$ > pid; echo ready; exec sleep 600' &); exec sleep 600`)
	c.untilPrints("ready")
	pid, err := strconv.Atoi(strings.TrimSpace(c.file("pid")))
	must(t, err)
	c.order(supervisor.Order{Attempt: 1})
	c.until("stopped", func(p *supervisor.Process) bool { return p.Stopped })
	if stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)); err == nil && !bytes.Contains(stat, []byte(") Z")) {
		t.Errorf("an orphan that ignores SIGTERM is left: %s", stat)
	}
	// The pod's annotation still has the order that started attempt 0.
	time.Sleep(500 * time.Millisecond)
	if log := c.file("log"); strings.Count(log, "ready") != 1 {
		t.Errorf("it started without an order:\n%s", log)
	}
}

func TestTheAnnotationAloneStartsAnAttempt(t *testing.T) {
	c := shell(t, `echo attempt $JOB_ATTEMPT; exec sleep 600`)
	c.untilPrints("attempt 0")
	c.order(supervisor.Order{Attempt: 1})
	c.until("stopped", func(p *supervisor.Process) bool { return p.Stopped })
	must(t, os.WriteFile(filepath.Join(c.folder, protocol.OrderFile), []byte(`{"attempt":1,"start":true}`), 0o600))
	c.untilPrints("attempt 1")
}

func TestSignalsAndTheExitCodePassThrough(t *testing.T) {
	c := shell(t, `trap 'echo got USR1' USR1; trap 'exit 9' TERM; echo ready; while :; do sleep 0.05; done`)
	c.untilPrints("ready")
	must(t, c.cmd.Process.Signal(syscall.SIGUSR1))
	c.untilPrints("got USR1")
	must(t, c.cmd.Process.Signal(syscall.SIGTERM))
	c.wantExit(9)
}

func TestEndsThatAreNotHeld(t *testing.T) {
	t.Run("a success, with all of its output", func(t *testing.T) {
		c := shell(t, "sleep 600 & seq 100000")
		c.wantExit(0)
		if lines := strings.Count(c.file("log"), "\n"); lines != 100000 {
			t.Errorf("got %d lines", lines)
		}
	})
	t.Run("a signal, without Hold", func(t *testing.T) { start(t, supervisor.Setup{}, "sh", "-c", "kill -9 $$").wantExit(137) })
	t.Run("a command that does not exist", func(t *testing.T) {
		c := start(t, supervisor.Setup{Hold: true}, "trian")
		c.wantExit(128)
		if message := c.file("message"); !strings.HasPrefix(message, protocol.CannotStart) || !strings.Contains(message, "trian") {
			t.Errorf("got %q", message)
		}
	})
}

func TestProgress(t *testing.T) {
	for name, c := range map[string]struct{ pattern, script string }{
		"a step file":             {"", `echo 12/40 > $JOB_PROGRESS_FILE`},
		"one that is appended to": {"", `for i in $(seq 300) 12; do echo $i 40 >> $JOB_PROGRESS_FILE; done`},
		"one saved on Windows":    {"", `printf '\357\273\27712 / 40\r\n' > $JOB_PROGRESS_FILE`},
		"a progress bar":          {`(?P<step>\d+)/(?P<total>\d+)$`, `printf '11/40\r1'; sleep 0.1; printf '2/40\r13/40 no\n'`},
	} {
		t.Run(name, func(t *testing.T) {
			running := start(t, supervisor.Setup{Pattern: c.pattern, Deadline: time.Second}, "sh", "-c", c.script+"; exec sleep 600")
			running.until("stepped", func(p *supervisor.Process) bool { return p.Step == 12 && p.Total == 40 && p.Worked })
		})
	}
	t.Run("a pattern narrows the output that counts", func(t *testing.T) {
		c := start(t, supervisor.Setup{Pattern: "^loss", Deadline: time.Second}, "sh", "-c", "echo no loss; exec sleep 600")
		c.untilPrints("no loss")
		printed := time.Now()
		if p := c.until("reported", func(p *supervisor.Process) bool { return p.Activity.Heard.After(printed.Add(time.Second)) }); !p.Activity.Output.IsZero() {
			t.Errorf("got %+v", p)
		}
	})
}
