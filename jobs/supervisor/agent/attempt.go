//go:build linux

package agent

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/jobkit/jobkit/internal/protocol"
)

// An attempt is one run of the command.
type attempt struct {
	number   int32
	pid      int
	progress *progress
	config   protocol.Config
	ranks    *ranks
	// drained is closed when all of its output has been passed on.
	drained chan struct{}
	// killsBefore is how often the kernel had killed for memory in the container when it started.
	killsBefore int64

	exited bool
	ended  time.Time
	code   int
	// killedBy is the signal that ended it, or zero.
	killedBy    syscall.Signal
	outOfMemory bool
	message     string
	// end is the first end of a rank, or once the command has failed, whatever explains that.
	end *rankEnd

	// mpiRanks have been seen to run, and are next looked for at mpiCheck.
	mpiRanks []int32
	mpiCheck time.Time
	// stacks answer the request stacksAnswer. StacksRequest is the latest that has been taken up.
	stacks                      []protocol.Stack
	stacksRequest, stacksAnswer int64
}

func startAttempt(command []string, order protocol.Order, config protocol.Config, followed *progress, hook *pythonHook) (*attempt, error) {
	command, env := withFreshValues(command, order, config)
	env = hook.withPath(env)
	path, err := exec.LookPath(command[0])
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return nil, err
	}
	// Neither file need exist. What is in them is of an earlier attempt.
	_ = os.Truncate(config.MessageFile, 0)
	_ = os.Remove(os.Getenv(protocol.StepVariable)) //nolint:gosec // the pod names a file of its own
	a := &attempt{number: order.Attempt, progress: followed, config: config, drained: make(chan struct{}), killsBefore: memoryKills()}
	a.ranks = newRanks(&followed.tail)
	hook.listen(a.ranks.hear)

	var copiers sync.WaitGroup
	files := []*os.File{os.Stdin}
	for _, out := range [...]*os.File{os.Stdout, os.Stderr} {
		reader, writer, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		defer writer.Close()
		files = append(files, writer)
		copiers.Go(func() { a.progress.pass(reader, out) })
	}
	go func() {
		copiers.Wait()
		close(a.drained)
	}()
	process, err := os.StartProcess(path, command, &os.ProcAttr{Env: env, Files: files})
	if err != nil {
		return nil, err
	}
	a.pid = process.Pid
	return a, process.Release()
}

// lookForMPIRanks does so often at first, and seldom once the attempt has run for long.
func (a *attempt) lookForMPIRanks(spared sessions) {
	const shortest, longest = 500 * time.Millisecond, 10 * time.Second
	if now := time.Now(); !a.exited && now.After(a.mpiCheck) {
		a.mpiRanks = withMPIRanks(a.mpiRanks, readTree(spared))
		a.mpiCheck = now.Add(min(max(now.Sub(a.progress.started)/20, shortest), longest))
	}
}

// noteExit records how the command has ended.
func (a *attempt) noteExit(status syscall.WaitStatus) {
	a.exited = true
	a.ended = cmp.Or(a.ended, time.Now())
	a.code = exitCodeOf(status)
	if status.Signaled() {
		a.killedBy = status.Signal()
	}
}

func (a *attempt) describe(report *protocol.Report) {
	if !a.ended.IsZero() {
		report.ExitAge = age(a.ended)
		report.Code = int32(a.code)
		report.OutOfMemory = a.outOfMemory
		report.Message = a.message
	}
	if a.end != nil {
		report.End = &protocol.End{Diagnosis: a.end.Diagnosis, Age: age(a.end.began), Code: int32(a.end.code)}
	}
	report.Ranks = a.mpiRanks
	report.GivesStacks = true
	report.Stacks = a.stacks
	report.StacksAnswer = a.stacksAnswer
	a.progress.describe(report)
}

// age is zero for the zero time, and for no other.
func age(t time.Time) time.Duration {
	if t.IsZero() {
		return 0
	}
	return max(time.Since(t), 1)
}

// readStart returns the first bytes of a file, or nothing if it cannot be read.
func readStart(path string, most int) string { return readInto(make([]byte, most), path) }

// readInto is readStart for as much as a buffer holds.
func readInto(content []byte, path string) string {
	// With an os.File, a pipe in the file's place would block the supervisor.
	file, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer syscall.Close(file)
	n, _ := syscall.Read(file, content)
	return string(content[:max(n, 0)])
}

// memoryKills is the container's count of processes killed for their memory use, under either version of cgroups.
func memoryKills() int64 {
	for _, path := range [...]string{"/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control"} {
		for line := range strings.Lines(readStart(path, 1024)) {
			if count, found := strings.CutPrefix(line, "oom_kill "); found {
				kills, _ := strconv.ParseInt(strings.TrimSpace(count), 10, 64)
				return kills
			}
		}
	}
	return 0
}
