package jobstest

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/internal/protocol"
	"github.com/jobkit/jobkit/jobs/supervisor"
)

// supervisorOptions are those of a job that names no supervisor.
var supervisorOptions = supervisor.Options{Image: "jobkit-supervisor", URL: "http://operator:8082"}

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
	// started is zero until the order's attempt starts. Quiet is when it hung or failed, or zero.
	started, quiet time.Time
	stepped        time.Time
	step, total    int64
	// furthest is the highest step of the earlier attempts.
	furthest    int64
	code        int32
	outOfMemory bool
	// unkillable processes outlast any order to stop.
	unkillable bool
	// silent is set once its node has died.
	silent bool
	// exited is set once its container has ended. If the kubelet restarts that, it has a new supervisor.
	exited bool
}

// isAlive reports whether a child has processes that a supervisor could stop.
func (r *record) isAlive() bool {
	return r.process != nil && !r.ended() && (r.process.state == protocol.Running || r.process.state == protocol.Stopping)
}

// startSupervisor is called when a child's containers start.
func (c *Cluster) startSupervisor(r *record) {
	if !supervisor.IsWrapped(&r.pod.Spec) {
		return
	}
	c.revision++
	p := &process{born: c.revision, state: protocol.Waiting, order: protocol.Order{Attempt: protocol.NoAttempt}}
	if r.process != nil {
		p.order.Attempt = r.process.order.Attempt
	}
	for i := range r.pod.Spec.Containers {
		container := &r.pod.Spec.Containers[i]
		if config := podspec.EnvValue(container, protocol.ConfigVariable); config != "" {
			_ = json.Unmarshal([]byte(config), &p.config) // Wrap has written it
			p.container = container.Name
		}
	}
	r.process = p
	r.run.supervised = true
	c.readOrderFile(r)
}

func (c *Cluster) readOrderFile(r *record) {
	var order protocol.Order
	pod, isPod := r.object.(*corev1.Pod)
	if isPod && r.process.state == protocol.Waiting && json.Unmarshal([]byte(pod.Annotations[protocol.OrderAnnotation]), &order) == nil {
		c.obey(r, order)
	}
}

// superviseAll has each supervisor of a job report and obey once, and reports whether any changed.
func (c *Cluster) superviseAll(run *Run) (changed bool) {
	if !run.supervised {
		return false
	}
	for _, r := range run.children() {
		changed = c.supervise(r) || changed
	}
	return changed
}

func (c *Cluster) supervise(r *record) (changed bool) {
	p := r.process
	if p == nil || p.silent || p.exited || r.ended() || r.pod.Status.Phase != corev1.PodRunning {
		return false
	}
	before := *p
	c.readOrderFile(r)
	if order, answered := c.post(r); answered {
		c.obey(r, order)
	}
	return p.state != before.state || p.order.Attempt != before.order.Attempt || r.ended()
}

func (c *Cluster) obey(r *record, order protocol.Order) {
	p := r.process
	if order.Attempt > p.order.Attempt {
		alive, furthest := r.isAlive(), max(p.furthest, p.step)
		*p = process{config: p.config, container: p.container, born: p.born, sequence: p.sequence, restarts: p.restarts, unkillable: p.unkillable, state: protocol.Waiting}
		p.order = order
		p.furthest = furthest
		if alive && p.unkillable {
			p.state = protocol.Stopping
		} else if alive {
			c.noteObject(r.run, "stopped the processes of", r)
		}
	}
	switch {
	case order.Release && p.state == protocol.Failed:
		c.exitContainer(r, "", p.code, reasonOf(p.code))
	case order.Attempt == p.order.Attempt && order.Start && p.state == protocol.Waiting:
		p.state = protocol.Running
		p.started = c.clock.now
		p.restarts = order.Restarts
		c.checkStart(r)
	}
}

// holdFailure has a supervisor keep its container running, if it would, and reports whether it does.
func (c *Cluster) holdFailure(r *record, container string, code int32, reason string) bool {
	p := r.process
	if p == nil || !p.config.Hold || p.state != protocol.Running || code == 0 || reason == rebootReason {
		return false
	}
	if r.object.GetDeletionTimestamp() != nil || (container != "" && container != p.container) {
		return false
	}
	p.fail(code, reason, c.clock.now)
	r.suffer()
	return true
}

// sayLast has a supervisor report the exit with which its container ends.
func (c *Cluster) sayLast(r *record, code int32, reason string) {
	p := r.process
	switch {
	case code == 0:
		p.state = protocol.Succeeded
	case r.object.GetDeletionTimestamp() != nil:
		p.state = protocol.Leaving
	default:
		p.fail(code, reason, c.clock.now)
	}
	c.post(r)
	p.exited = true
}

func (p *process) fail(code int32, reason string, now time.Time) {
	p.state = protocol.Failed
	p.code = code
	p.outOfMemory = reason == "OOMKilled"
	p.quiet = now
}

// post sends a report for each of a child's pods, and returns the last answer.
func (c *Cluster) post(r *record) (order protocol.Order, answered bool) {
	p := r.process
	key := c.keyOf(r)
	count := int32(1)
	if batch, isBatch := r.object.(*batchv1.Job); isBatch {
		count = ptr.Deref(batch.Spec.Completions, 1)
	}
	p.sequence++
	report := p.report(c.clock.now)
	report.Child = string(r.object.GetUID())
	report.Pod = report.Child
	report.Node = r.pod.Spec.NodeName
	for report.Index = range count {
		encoded, _ := json.Marshal(report) // it has only plain fields
		body := protocol.SealReport(key, encoded)
		request, err := http.NewRequestWithContext(context.Background(), http.MethodPost, p.config.URL, bytes.NewReader(body))
		if err != nil {
			return order, false
		}
		var answer response
		c.hub.ServeHTTP(&answer, request)
		content, err := protocol.OpenOrder(key, body, answer.Bytes())
		answered = err == nil && json.Unmarshal(content, &order) == nil
	}
	if answered {
		r.reported = c.clock.now
	}
	return order, answered
}

// keyOf reads the Secret that a child's pod mounts, once, as its kubelet would.
func (c *Cluster) keyOf(r *record) []byte {
	if r.key != nil {
		return r.key
	}
	for _, volume := range r.pod.Spec.Volumes {
		for _, source := range ptr.Deref(volume.Projected, corev1.ProjectedVolumeSource{}).Sources {
			if source.Secret == nil {
				continue
			}
			if stored := c.findOther(r.object.GetNamespace(), "Secret", source.Secret.Name); stored != nil {
				if secret, typed := stored.object.(*corev1.Secret); typed && secret.Data[protocol.KeyFile] != nil {
					r.key = secret.Data[protocol.KeyFile]
				}
			}
		}
	}
	return r.key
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
