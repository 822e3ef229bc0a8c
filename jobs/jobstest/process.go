package jobstest

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/internal/protocol"
)

// workTime is how long a program runs before it has worked.
const workTime = time.Second

// A process stands for a child's supervisor and its program, which prints all the time unless it
// hangs. It talks to the controller's real hub.
type process struct {
	config    protocol.Config
	container string
	born      int64
	sequence  int64

	order protocol.Order
	state protocol.State
	// restarts is the job's count in the attempt that last started.
	restarts int32
	// variables are those of the order that has started it, in a job with spares.
	variables map[string]string
	// started is zero until the order's attempt starts. Quiet is when it hung or failed, or zero.
	started, quiet        time.Time
	stepped, firstStepped time.Time
	step, total           int64
	// furthest is the highest step of the earlier attempts.
	furthest    int64
	code        int32
	outOfMemory bool
	// end is how its rank has begun to fail, or nil. Began is when.
	end   *protocol.End
	began time.Time
	// rank is its one rank. Stuck is set if the others wait for that, and stacksAnswer is the last request for stacks.
	rank         int32
	stuck        bool
	stacksAnswer int64
	// unkillable processes outlast any order to stop.
	unkillable bool
	// silent is set once its node has died.
	silent bool
	// exited is set once its container has ended. If the kubelet restarts that, it has a new supervisor.
	exited bool
}

// newProcess is the supervisor of a wrapped pod whose containers have just started. Born orders it among its pod's.
func newProcess(spec *corev1.PodSpec, born int64) *process {
	p := &process{born: born, state: protocol.Waiting, order: protocol.Order{Attempt: protocol.NoAttempt}}
	for i := range spec.Containers {
		if config := podspec.EnvValue(&spec.Containers[i], protocol.ConfigVariable); config != "" {
			_ = json.Unmarshal([]byte(config), &p.config) // Wrap has written it
			p.container = spec.Containers[i].Name
		}
	}
	return p
}

func (p *process) isAlive() bool { return p.state == protocol.Running || p.state == protocol.Stopping }

// stopFor ends the processes if an order is of a later attempt, and reports whether it has killed any.
func (p *process) stopFor(order protocol.Order) (killed bool) {
	if order.Attempt <= p.order.Attempt {
		return false
	}
	alive := p.isAlive()
	*p = process{
		config: p.config, container: p.container, born: p.born, sequence: p.sequence, restarts: p.restarts, rank: p.rank, unkillable: p.unkillable,
		furthest: max(p.furthest, p.step), order: order, state: protocol.Waiting,
	}
	if alive && p.unkillable {
		p.state = protocol.Stopping
	}
	return alive && !p.unkillable
}

// startFor runs the program if an order says so, and reports whether it has.
func (p *process) startFor(order protocol.Order, now time.Time) (started bool) {
	if order.Attempt != p.order.Attempt || !order.Start || p.state != protocol.Waiting {
		return false
	}
	p.state = protocol.Running
	p.started = now
	p.restarts = order.Restarts
	p.variables = order.Variables
	return true
}

// beginToFail has its rank raise an exception, with the type and the text that Python would print.
func (p *process) beginToFail(exception, symptom string, now time.Time) {
	kind, _, _ := strings.Cut(exception, ":")
	p.end = &protocol.End{Diagnosis: protocol.Diagnosis{Rank: ptr.To(p.rank), Exception: kind, Symptom: symptom}, Code: 1}
	p.began = now
	for _, pattern := range p.config.MessagePatterns {
		if matched, _ := regexp.MatchString(pattern, exception); matched { // validation has compiled each
			p.end.Matched = append(p.end.Matched, protocol.Digest(pattern))
		}
	}
}

func (p *process) fail(code int32, reason string, now time.Time) {
	p.state = protocol.Failed
	p.code = code
	p.outOfMemory = reason == "OOMKilled"
	p.quiet = now
}

// send posts one report to a hub, and returns its answer.
// With a context that has ended, it hangs up before the answer.
func (p *process) send(ctx context.Context, hub http.Handler, key []byte, report protocol.Report) (order protocol.Order, answered bool) {
	encoded, _ := json.Marshal(report) // it has only plain fields
	body := protocol.SealReport(key, encoded)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.config.URL, bytes.NewReader(body))
	if err != nil {
		return order, false
	}
	var answer response
	hub.ServeHTTP(&answer, request)
	content, err := protocol.OpenOrder(key, body, answer.Bytes())
	answered = err == nil && json.Unmarshal(content, &order) == nil
	return order, answered
}

func (p *process) report(now time.Time) protocol.Report {
	report := protocol.Report{Born: p.born, Sequence: p.sequence, Attempt: p.order.Attempt, State: p.state, Step: p.step, Total: p.total}
	if p.started.IsZero() {
		return report
	}
	age := func(t time.Time) time.Duration {
		if t.IsZero() {
			return 0
		}
		return max(now.Sub(t), 1)
	}
	lastOutput := now
	if !p.quiet.IsZero() {
		lastOutput = p.quiet
	}
	report.StartAge = age(p.started)
	report.OutputAge = age(lastOutput)
	report.StepAge = age(p.stepped)
	report.Worked = lastOutput.Sub(p.started) >= workTime
	if !p.stepped.IsZero() {
		report.Worked = p.step > p.furthest
	}
	report.FirstStepAge = age(p.firstStepped)
	report.GivesStacks = true
	if report.StacksAnswer = p.stacksAnswer; p.stacksAnswer != 0 {
		report.Stacks = []protocol.Stack{{Rank: p.rank, Digest: "collective", Waits: true}}
		if p.stuck {
			report.Stacks = []protocol.Stack{{Rank: p.rank, Digest: "own code"}}
		}
	}
	if p.end != nil {
		report.End = &protocol.End{Diagnosis: p.end.Diagnosis, Code: p.end.Code, Age: age(p.began)}
	}
	if p.state == protocol.Failed {
		report.ExitAge = age(p.quiet)
		report.Code = p.code
		report.OutOfMemory = p.outOfMemory
	}
	return report
}

// A response is an answer of the hub's.
type response struct{ bytes.Buffer }

func (*response) Header() http.Header { return http.Header{} }
func (*response) WriteHeader(int)     {}
