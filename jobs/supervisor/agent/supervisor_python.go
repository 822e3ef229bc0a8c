//go:build linux

package agent

import "github.com/jobkit/jobkit/internal/protocol"

// This file has what the supervisor does about the Python processes under its command.

// A stacksAnswer is what an attempt's ranks have written at one request.
type stacksAnswer struct {
	of      *attempt
	request int64
	stacks  []protocol.Stack
}

func (s *supervisor) lookAtRanks() {
	if s.state != protocol.Running {
		return
	}
	s.current.noteEndUnderWay()
	if s.config.WarmStart && s.config.Hold && s.current.isDoomed() {
		s.current.failEarly()
		s.state = protocol.Failed
	}
}

// variables are those that the command gets under the latest order.
func (s *supervisor) variables() []string {
	_, env := withFreshValues(nil, s.order, s.config)
	return s.hook.withPath(env)
}

func (s *supervisor) warmAsSpare(order protocol.Order) {
	if s.warmer != nil && s.state == protocol.Waiting && s.order.Standby {
		s.warmer.followPeer(order.Recipes, s.variables())
	}
}

// takeUpRequest has the ranks write their stacks, once for each request. Signals and orders do not wait for that.
func (s *supervisor) takeUpRequest(order protocol.Order) {
	asked := s.current
	if s.state != protocol.Running || order.Attempt != asked.number || order.StacksRequest == 0 || order.StacksRequest == asked.stacksRequest {
		return
	}
	if asked.stacksRequest != asked.stacksAnswer {
		return // the ranks share one file, and the last answer is still being written
	}
	asked.stacksRequest = order.StacksRequest
	go func() {
		s.stacks <- stacksAnswer{of: asked, request: order.StacksRequest, stacks: s.hook.writeStacks(asked.ranks.running())}
	}()
}
