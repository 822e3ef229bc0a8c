//go:build linux

package agent

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/jobkit/jobkit/internal/protocol"
)

const (
	// timeoutCode is the exit code of a check that has taken too long, as the program timeout gives it.
	timeoutCode = 124
	// fileLimit is how long a start waits for a file. The kubelet brings a ConfigMap's up to date within a minute and a half.
	fileLimit = 2 * time.Minute
)

// A gate holds an attempt back until the start check has passed, and the file that it awaits is current.
type gate struct {
	config protocol.Config
	// pid is the check's while it runs. Began is when the last did.
	pid   int
	began time.Time
	// passed is set if a check has passed since the order to start, and ordered is when that came.
	passed  bool
	ordered time.Time
	// failure is the termination message of a check that has failed, and code the container's exit code then.
	failure string
	code    int
}

// opens does whatever is due for a pod that has no process, and reports whether its attempt may start.
func (g *gate) opens(order protocol.Order) bool {
	check := g.config.Check
	if !order.Start {
		g.ordered = time.Time{}
	} else if g.ordered.IsZero() {
		g.ordered = time.Now()
		g.passed = false
	}
	switch {
	case check == nil || g.failure != "":
	case g.pid != 0 && time.Since(g.began) > check.Timeout:
		say("the start check has not ended within %s", check.Timeout)
		g.finish(timeoutCode)
	case g.pid == 0 && ((order.Start && !g.passed) || (order.Standby && time.Since(g.began) > check.Period)):
		g.run(order)
	}
	if !order.Start || (check != nil && (!g.passed || g.pid != 0)) || !g.fileIsCurrent(order) {
		return false
	}
	g.ordered = time.Time{}
	return true
}

func (g *gate) run(order protocol.Order) {
	command, env := withFreshValues(g.config.Check.Command, order, g.config)
	check := exec.Command(command[0], command[1:]...) //nolint:gosec // it is the job's own check
	check.Env = env
	check.Stdout = os.Stdout
	check.Stderr = os.Stderr
	check.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if errors.Is(check.Err, exec.ErrDot) {
		check.Err = nil
	}
	g.began = time.Now()
	if err := check.Start(); err != nil {
		// No other node would do better.
		g.failure = protocol.CannotStart + fmt.Sprint("its start check: ", err)
		g.code = cannotStartCode
		return
	}
	g.pid = check.Process.Pid
	_ = check.Process.Release() // reap collects it
}

// finish takes in the check's exit code, and ends whatever it has left running.
func (g *gate) finish(code int) {
	_ = syscall.Kill(-g.pid, syscall.SIGKILL) // usually nothing is left
	g.pid = 0
	if g.passed = code == 0; !g.passed {
		say("the start check has failed with the code %d", code)
		g.failure = protocol.Diagnosis{CheckFailed: true}.Message()
		g.code = code
	}
}

func (g *gate) fileIsCurrent(order protocol.Order) bool {
	digest, path, awaited := strings.Cut(order.Variables[protocol.AwaitedVariable], " ")
	if !awaited {
		return true
	}
	content, _ := os.ReadFile(path) //nolint:gosec // the operator names a file of the pod's own
	if protocol.Digest(string(content)) == digest {
		return true
	}
	if time.Since(g.ordered) < fileLimit {
		return false
	}
	say("%s is still not what the operator expects, and the command starts all the same", path)
	return true
}
