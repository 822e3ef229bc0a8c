//go:build linux

package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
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
	// fileCheck is how often the order and the step are read from their files.
	fileCheck = 200 * time.Millisecond
	// killPatience is how long a container's exit waits for processes that have been killed.
	killPatience = time.Second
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
	// forwarded is the last signal that the command was passed, and forwardedAt when.
	forwarded   syscall.Signal
	forwardedAt time.Time
	// earlier is what the attempts before the current one have shown.
	earlier history
	memory  *sharedMemory
	// unclean is set once an attempt has left shared memory that cannot be removed.
	unclean bool

	// hook is nil if it could not be installed. Stacks has the answer to each request for those.
	hook   *pythonHook
	stacks chan stacksAnswer
	// warmer is nil without a warm start. LastWasWarm is set if the last attempt had one.
	warmer      *warmer
	lastWasWarm bool
	gate        gate
}

func newSupervisor(config protocol.Config, command []string) (*supervisor, error) {
	s := &supervisor{config: config, command: command, state: protocol.Waiting, order: protocol.Order{Attempt: protocol.NoAttempt}}
	s.memory = newSharedMemory(config)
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
	if s.hook, err = installHook(config.Folder); err != nil {
		say("Python runs without the hook that names a failed rank: %v", err)
	}
	s.stacks = make(chan stacksAnswer)
	s.gate.config = config
	if config.WarmStart && s.hook != nil {
		if s.warmer, err = newWarmer(s.hook, config); err != nil {
			return nil, fmt.Errorf("preparing the warm start: %w", err)
		}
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
	defer s.warmer.endAll()
	s.readFiles()
	for {
		if code, over := s.advance(); over {
			s.link.sayLast(s.report())
			return code
		}
		s.link.keepPosted(s.report())
		var tree <-chan time.Time
		if s.ending != nil {
			tree = time.After(s.ending.recheck())
		}
		select {
		case received := <-signals:
			s.handle(received.(syscall.Signal))
		case answer := <-s.link.answers:
			if s.link.take(answer) {
				s.answered = time.Now()
				s.obey(answer.order)
				s.takeUpRequest(answer.order)
				s.warmAsSpare(answer.order)
			}
		case <-files.C:
			s.readFiles()
		case <-s.hook.changes():
			s.lookAtRanks()
		case n := <-s.warmer.news():
			s.warmer.hear(n, s.variables())
		case answer := <-s.stacks:
			answer.of.stacks = answer.stacks
			answer.of.stacksAnswer = answer.request
		case <-tree:
		}
	}
}

func (s *supervisor) readFiles() {
	if s.current != nil {
		s.current.progress.readStepFile()
		s.current.lookForMPIRanks(s.warmer.spared())
	}
	if s.warmer != nil && s.state == protocol.Running {
		s.warmer.follow(s.current.ranks.running())
	}
	s.lookAtRanks()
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
			s.stopForRestart()
		}
	case order.Attempt == s.order.Attempt && (order.Start || (order.Standby && !s.order.Start)):
		s.order = order
	}
	s.order.Release = order.Release
	if order.Release && s.state == protocol.Failed {
		s.stopForRestart() // a command that was only doomed may never exit
	}
}

// stopForRestart stops the processes as the kubelet stops a container. It runs no hook for a command that has failed.
func (s *supervisor) stopForRestart() {
	failed := s.current
	switch {
	case s.ending != nil || failed.exited:
	case failed.ended.IsZero():
		s.ending = stopGracefully(s.config.PreStop, s.stopSignal(), s.config.Grace)
	case failed.end.Symptom == protocol.LostPeer:
		s.ending = stopGracefully(nil, s.stopSignal(), s.config.Grace)
	default:
		// The rank that has raised may be saving its work or its logs.
		s.ending = stopGracefully(nil, s.stopSignal(), s.config.Grace).after(failed.end.process.pid)
	}
}

func (s *supervisor) stopSignal() syscall.Signal {
	return cmp.Or(syscall.Signal(s.config.StopSignal), syscall.SIGTERM)
}

// handle takes any signal for a stop signal once the command has gone, since an image may name any.
func (s *supervisor) handle(received syscall.Signal) {
	runs := s.current != nil && !s.current.exited && s.state != protocol.Stopping
	switch {
	case received == syscall.SIGCHLD || received == syscall.SIGURG || received == syscall.SIGPIPE:
		// These are about the supervisor itself.
	case runs:
		forward(s.current.pid, received)
		s.forwarded = received
		s.forwardedAt = time.Now()
		if received == syscall.SIGTERM || received == s.stopSignal() {
			s.state = protocol.Leaving
		}
	case received != syscall.SIGCONT && s.state != protocol.Succeeded:
		s.state = protocol.Leaving
	}
}

// advance does whatever is due, and reports whether the container is to exit.
func (s *supervisor) advance() (code int, over bool) {
	s.reap()
	if s.ending != nil && s.ending.advance(s.current, s.warmer.spared()) {
		s.ending = nil
	}
	if s.state == protocol.Stopping && s.ending == nil {
		s.earlier = s.current.progress.history()
		s.unclean = !s.memory.clear()
		s.lastWasWarm = s.current.ranks.startedWarm()
		s.current = nil
		s.state = protocol.Waiting
	}
	const terminated = signalCodes + int(syscall.SIGTERM)
	switch {
	case s.current == nil && (s.state == protocol.Leaving || s.order.Release):
		return terminated, true
	case s.state == protocol.Waiting && s.gate.opens(s.order):
		return cannotStartCode, !s.start()
	case s.gate.failure != "":
		_ = os.WriteFile(s.config.MessageFile, []byte(s.gate.failure), 0o600) // the log has it too
		s.state = protocol.Leaving
		return s.gate.code, true
	case s.current == nil || !s.current.exited || s.state == protocol.Stopping || s.holds():
		return 0, false
	}
	// The container's end takes any process that will not go.
	return s.current.code, s.ending == nil || time.Since(s.ending.killAt) > killPatience
}

// holds reports whether a failure is kept for the operator to decide on.
func (s *supervisor) holds() bool {
	unheard := min(time.Since(s.current.ended), time.Since(s.answered))
	return s.state == protocol.Failed && s.config.Hold && !s.order.Release && unheard < holdLimit
}

func (s *supervisor) start() (started bool) {
	s.warmer.beforeAttempt(s.order, s.lastWasWarm)
	current, err := startAttempt(s.command, s.order, s.config, newProgress(s.pattern, s.earlier), s.hook)
	if err != nil {
		say("%v", err)
		_ = os.WriteFile(s.config.MessageFile, []byte(protocol.CannotStart+err.Error()), 0o600) // the log has it too
		return false
	}
	s.current = current
	s.forwardedAt = time.Time{}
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
		if pid == s.gate.pid {
			s.gate.finish(exitCodeOf(status))
		}
	}
}

func (s *supervisor) commandExited(status syscall.WaitStatus) {
	doomed := s.state == protocol.Failed && s.ending != nil
	s.current.noteExit(status)
	s.hook.flush()
	s.current.ranks.noteOwnExit(s.current.pid, status)
	if doomed {
		s.current.code = s.current.end.code
		s.current.explain()
	}
	if s.ending != nil {
		return // it was being stopped for a restart
	}
	// Only the image knows its stop signal. An exit soon after any signal may be the answer to that.
	wasTold := !s.forwardedAt.IsZero() && time.Since(s.forwardedAt) <= max(s.config.Grace, shortestGrace)
	if wasTold && s.current.killedBy == s.forwarded {
		// As process 1 it would have lived, so the programs that it has started keep their grace period.
		s.ending = stopGracefully(nil, s.forwarded, s.config.Grace)
		s.state = protocol.Leaving
		return
	}

	s.ending = killAtOnce()
	s.ending.advance(s.current, s.warmer.spared())
	s.current.explain()
	switch {
	case s.state != protocol.Running:
	case s.current.code == 0:
		s.state = protocol.Succeeded
	case wasTold:
		s.state = protocol.Leaving
	default:
		s.state = protocol.Failed
	}
}

func (s *supervisor) report() protocol.Report {
	report := protocol.Report{Attempt: s.order.Attempt, State: s.state, Unclean: s.unclean}
	if s.current != nil && s.current.number == s.order.Attempt {
		s.current.describe(&report)
	}
	if s.warmer != nil && len(s.config.Variables) > 0 && s.state == protocol.Running {
		report.Recipes = s.warmer.recipes
	}
	return report
}
