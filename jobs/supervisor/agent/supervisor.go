//go:build linux

package agent

import (
	"encoding/json"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"time"

	"github.com/jobkit/jobkit/internal/protocol"
)

const (
	// holdLimit is how long a failure is held with no operator hearing of it.
	holdLimit = time.Minute
	// fileCheck is how often the order and the step are read from their files, and treeCheck how
	// often processes that are to end are looked for.
	fileCheck = 200 * time.Millisecond
	treeCheck = 5 * time.Millisecond
	// cannotStartCode is the exit code that a container runtime gives a command that it cannot run.
	cannotStartCode = 128
)

// A supervisor runs one command, once for each attempt. Only run's goroutine uses it.
type supervisor struct {
	config  protocol.Config
	command []string
	pattern *regexp.Regexp
	link    *link

	// order is the latest, and state is what has come of it.
	order protocol.Order
	state protocol.State
	// current is the order's attempt, once it has started.
	current *attempt
	// ending is set while the processes are being ended.
	ending *ending
	// answered is when the operator last answered.
	answered time.Time
}

func newSupervisor(config protocol.Config, command []string) (*supervisor, error) {
	s := &supervisor{config: config, command: command, state: protocol.Waiting, order: protocol.Order{Attempt: protocol.NoAttempt}}
	var err error
	if config.Pattern != "" {
		if s.pattern, err = regexp.Compile(config.Pattern); err != nil {
			return nil, err
		}
	}
	// After a restart of the container, no order may run an attempt that had been stopped.
	if stored, err := os.ReadFile(s.attemptFile()); err == nil {
		if number, err := strconv.ParseInt(string(stored), 10, 32); err == nil {
			s.order.Attempt = int32(number)
		}
	}
	if s.link, err = newLink(config); err != nil {
		return nil, err
	}
	return s, adoptOrphans()
}

func (s *supervisor) attemptFile() string { return filepath.Join(s.config.Folder, "attempt") }

// run returns the container's exit code.
func (s *supervisor) run() int {
	signals := make(chan os.Signal, 64)
	signal.Notify(signals)
	files := time.NewTicker(fileCheck)
	defer files.Stop()
	s.readFiles()
	for {
		if code, over := s.advance(); over {
			s.link.sayLast(s.report())
			return code
		}
		s.link.keepPosted(s.report())
		var tree <-chan time.Time
		if s.ending != nil {
			tree = time.After(treeCheck)
		}
		select {
		case received := <-signals:
			s.handle(received.(syscall.Signal))
		case answer := <-s.link.answers:
			if s.link.take(answer) {
				s.answered = time.Now()
				s.obey(answer.order)
			}
		case <-files.C:
			s.readFiles()
		case <-tree:
		}
	}
}

func (s *supervisor) readFiles() {
	if s.current != nil {
		s.current.progress.readStepFile()
	}
	if s.state != protocol.Waiting {
		return
	}
	var order protocol.Order
	content, err := os.ReadFile(filepath.Join(s.config.OrdersFolder, protocol.OrderFile))
	if err == nil && json.Unmarshal(content, &order) == nil { // a batch Job's pod has none
		s.obey(order)
	}
}

func (s *supervisor) obey(order protocol.Order) {
	order.Release = order.Release || s.order.Release
	switch {
	case order.Attempt > s.order.Attempt && s.state != protocol.Leaving && s.state != protocol.Succeeded:
		s.order = order
		_ = os.WriteFile(s.attemptFile(), []byte(strconv.Itoa(int(order.Attempt))), 0o600) // a full disk must not stop a restart
		if s.current != nil {
			say("stopping, for attempt %d", order.Attempt)
			s.state = protocol.Stopping
			s.endProcesses(stopGrace)
		}
	case order.Attempt == s.order.Attempt && order.Start:
		s.order = order
	}
	s.order.Release = order.Release
}

func (s *supervisor) endProcesses(grace time.Duration) {
	if s.ending == nil {
		s.ending = endTree(grace)
	}
}

func (s *supervisor) handle(received syscall.Signal) {
	runs := s.current != nil && !s.current.exited && s.state != protocol.Stopping
	switch {
	case received == syscall.SIGCHLD || received == syscall.SIGURG || received == syscall.SIGPIPE:
		// These are about the supervisor itself.
	case runs:
		_ = syscall.Kill(s.current.pid, received) // it may just have exited
		if received == syscall.SIGTERM {
			s.state = protocol.Leaving
		}
	case received == syscall.SIGTERM || received == syscall.SIGINT || received == syscall.SIGQUIT:
		s.state = protocol.Leaving
	}
}

// advance does whatever is due, and reports whether the container is to exit.
func (s *supervisor) advance() (code int, over bool) {
	s.reap()
	if s.ending != nil && s.ending.isOver() {
		s.ending = nil
	}
	if s.state == protocol.Stopping && s.ending == nil {
		s.current = nil
		s.state = protocol.Waiting
	}
	const terminated = 128 + int(syscall.SIGTERM)
	switch {
	case s.current == nil && (s.state == protocol.Leaving || s.order.Release):
		return terminated, true
	case s.state == protocol.Waiting && s.order.Start:
		return cannotStartCode, !s.start()
	case s.current == nil || !s.current.exited || s.state == protocol.Stopping || s.holds():
		return 0, false
	}
	// The container's end takes any process that will not go.
	return s.current.code, s.ending == nil || time.Since(s.current.ended) > time.Second
}

// holds reports whether a failure is kept for the operator to decide on.
func (s *supervisor) holds() bool {
	unheard := min(time.Since(s.current.ended), time.Since(s.answered))
	return s.state == protocol.Failed && s.config.Hold && !s.order.Release && unheard < holdLimit
}

func (s *supervisor) start() (started bool) {
	current, err := startAttempt(s.command, s.order, s.pattern, s.config.MessageFile)
	if err != nil {
		say("%v", err)
		_ = os.WriteFile(s.config.MessageFile, []byte(protocol.CannotStart+err.Error()), 0o600) // the log has it too
		return false
	}
	s.current = current
	s.state = protocol.Running
	return true
}

// reap collects every process that has exited, orphans included.
func (s *supervisor) reap() {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		if err != nil || pid <= 0 {
			return
		}
		if s.current != nil && !s.current.exited && pid == s.current.pid {
			s.commandExited(status)
		}
	}
}

func (s *supervisor) commandExited(status syscall.WaitStatus) {
	// What it leaves behind goes at once, as it would with the container.
	s.endProcesses(0)
	s.current.finish(status, s.state != protocol.Stopping)
	switch {
	case s.state != protocol.Running:
	case s.current.code == 0:
		s.state = protocol.Succeeded
	default:
		s.state = protocol.Failed
	}
}

func (s *supervisor) report() protocol.Report {
	report := protocol.Report{Attempt: s.order.Attempt, State: s.state}
	if s.current != nil && s.current.number == s.order.Attempt {
		s.current.describe(&report)
	}
	return report
}
