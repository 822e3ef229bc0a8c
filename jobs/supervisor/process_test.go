package supervisor_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	clocktesting "k8s.io/utils/clock/testing"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/protocol"
	"github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/supervisor"
)

// A rig is a hub with one batch Job of two pods, a and b, and a clock that moves a second with each report.
type rig struct {
	hub      *supervisor.Hub
	clock    *clocktesting.FakeClock
	job      supervisor.Job
	sequence int64
	changes  int
}

func newRig(t *testing.T) *rig {
	r := &rig{clock: clocktesting.NewFakeClock(jobstest.Epoch()), job: jobOf(t, "j")}
	r.hub = supervisor.NewHub(r.clock)
	r.job.Changed = func() { r.changes++ }
	r.process()
	return r
}

func (r *rig) process() *supervisor.Process { return r.hub.Direct(r.job)[0] }

func (r *rig) reportOf(pod string, state protocol.State, edits ...func(*protocol.Report)) protocol.Report {
	r.sequence++
	r.clock.Step(time.Second)
	report := protocol.Report{Child: "j", Pod: pod, Node: "node-" + pod, Index: int32(pod[0] - 'a'), Sequence: r.sequence, State: state, StartAge: time.Second}
	for _, edit := range edits {
		edit(&report)
	}
	return report
}

func (r *rig) report(pod string, state protocol.State, edits ...func(*protocol.Report)) *supervisor.Process {
	post(r.hub, r.job, r.job.Key[protocol.KeyFile], encoded(r.reportOf(pod, state, edits...)))
	return r.process()
}

func second(n int) time.Time { return jobstest.Epoch().Add(time.Duration(n) * time.Second) }

func failing(message string, age time.Duration) func(*protocol.Report) {
	return func(r *protocol.Report) { r.Code, r.Message, r.ExitAge = 3, message, age }
}

func TestAJobIsAsLateAsItsSlowestPod(t *testing.T) {
	r := newRig(t)
	if p := r.process(); !p.LastHeard.Equal(second(0)) {
		t.Errorf("before any report, got %+v", p)
	}
	if p := r.report("a", protocol.Running); !p.Activity.Started.IsZero() || !p.Activity.Heard.Equal(second(0)) {
		t.Errorf("with one of two pods, got %+v", p)
	}
	if p := r.report("b", protocol.Waiting, func(r *protocol.Report) { r.StartAge = 0 }); !p.Activity.Started.IsZero() {
		t.Errorf("with one that has not started, got %+v", p)
	}
	r.report("b", protocol.Running)
	if p := r.report("a", protocol.Running); p.Node != "node-b" || !p.LastHeard.Equal(second(3)) || !p.Activity.Heard.Equal(second(3)) {
		t.Errorf("with both, got %+v", p)
	}
	if p := r.report("a", protocol.Running, func(r *protocol.Report) { r.Unclean = true }); !p.NeedsNewPod || p.Leaving {
		t.Errorf("with memory left, got %+v", p)
	}
	if p := r.report("b", protocol.Leaving); p.Leaving || p.Result == nil || p.Result.Node != "node-b" {
		t.Errorf("with a pod that the Job will replace, got %+v", p)
	}
	if p := r.report("a", protocol.Succeeded); !p.Leaving {
		t.Errorf("with a pod that is done, got %+v", p)
	}
}

func TestTheEarliestFailureIsTheResult(t *testing.T) {
	r := newRig(t)
	r.report("a", protocol.Failed, failing("first heard", 1))
	if got := r.report("b", protocol.Failed, failing("later", 1)).Result; got.Message != "first heard" || got.Exits[0] != (pods.Exit{Container: "main", Code: 3}) {
		t.Errorf("got %+v", got)
	}
	if got := r.report("a", protocol.Failed, failing("first heard", 1)).Result; !got.Time.Equal(second(1)) || got.Reason != "Error" {
		t.Errorf("a repeated report gives %+v", got)
	}

	r = newRig(t)
	r.report("a", protocol.Failed, failing("first heard", 1))
	killed := func(r *protocol.Report) { r.OutOfMemory, r.Node = true, "no such name" }
	if got := r.report("b", protocol.Failed, failing("earlier", time.Minute), killed).Result; got.Message != "earlier" || got.Reason != "OOMKilled" || got.Node != "" {
		t.Errorf("got %+v", got)
	}
	r.job.Children[0].Order.Attempt = 1
	r.process()
	if got := r.report("a", protocol.Failed, failing("next", 1), func(r *protocol.Report) { r.Attempt = 1 }).Result; got.Message != "next" || !got.Time.Equal(second(3)) {
		t.Errorf("the next attempt gives %+v", got)
	}
}

func TestACrashMakesEachPeersNextReportNews(t *testing.T) {
	r := newRig(t)
	r.report("a", protocol.Running)
	r.report("b", protocol.Running)
	r.report("b", protocol.Running)
	r.report("a", protocol.Failed, failing("", 1))
	r.report("b", protocol.Running)
	r.report("b", protocol.Running)
	if r.changes != 4 {
		t.Errorf("there were %d calls for a pass, and not one for each start, the crash and the answer", r.changes)
	}
}

func TestAWaitingSupervisorIsAnsweredWhenThereIsNews(t *testing.T) {
	for name, news := range map[string]func(*rig){
		"a new order":    func(r *rig) { r.job.Children[0].Order = supervisor.Order{Attempt: 1}; r.process() },
		"a peer's crash": func(r *rig) { r.report("b", protocol.Failed, failing("", 1)) },
	} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t)
			body := encoded(r.reportOf("a", protocol.Running, func(r *protocol.Report) { r.Patience = time.Hour }))
			var answered atomic.Bool
			go func(job supervisor.Job) {
				answered.Store(post(r.hub, job, job.Key[protocol.KeyFile], body) == http.StatusOK)
			}(r.job)
			synctest.Wait()
			r.process()
			if synctest.Wait(); answered.Load() {
				t.Errorf("it was answered before %s", name)
			}
			news(r)
			if synctest.Wait(); !answered.Load() {
				t.Errorf("it was not answered after %s", name)
			}
		})
	}
}

func TestAJobWithNoKeyIsNotServed(t *testing.T) {
	hub, job := supervisor.NewHub(nil), jobOf(t, "j")
	job.Key = nil
	hub.Direct(job)
	body := encoded(protocol.Report{Child: "j", Pod: "a", Sequence: 1, State: protocol.Running})
	request := httptest.NewRequest(http.MethodPost, protocol.Path+job.Secret.String(), bytes.NewReader(body))
	request.Header.Set(protocol.SignatureHeader, protocol.Signature(nil, body))
	hub.ServeHTTP(httptest.NewRecorder(), request)
	if post(hub, job, nil, body); hub.Direct(job)[0].Heard {
		t.Error("a report that was made with no key has been heard")
	}
}

func TestAForgottenJobsKeyIsGone(t *testing.T) {
	r := newRig(t)
	key := r.job.Key[protocol.KeyFile]
	r.hub.Direct(supervisor.Job{Secret: r.job.Secret})
	r.job.Key = nil
	r.process()
	if post(r.hub, r.job, key, encoded(r.reportOf("a", protocol.Running))) == http.StatusOK {
		t.Error("it has been accepted")
	}
}

func TestDirectPods(t *testing.T) {
	hub, job := supervisor.NewHub(nil), jobOf(t, "j")
	pod := podWith("train")
	pod.UID = "j"
	if err := supervisor.Wrap(pod, setupOf("j")); err != nil {
		t.Fatal(err)
	}
	given := []lifecycle.Replica{{Role: "worker", Attempt: 2}}
	direct := func() *supervisor.Process {
		return hub.DirectPods(job, lifecycle.State{Restarts: 2}, []corev1.Pod{*pod}, given)[0].Process
	}
	direct()
	post(hub, job, job.Key[protocol.KeyFile], encoded(protocol.Report{Child: "j", Index: 7, Sequence: 1, Attempt: 2, State: protocol.Leaving}))
	if p := direct(); p.Attempt != 2 || !p.Leaving || given[0].Process != nil {
		t.Errorf("got %+v", p)
	}

	pod.DeletionTimestamp = ptr.To(metav1.Now())
	if p := direct(); p.Attempt != 2 {
		t.Errorf("a pod that its kubelet stops is ordered to attempt %d", p.Attempt)
	}
	pod.Status.Phase = corev1.PodRunning
	pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.ContainersReady, Status: corev1.ConditionTrue}, {Type: corev1.PodReady, Status: corev1.ConditionFalse}}
	if p := direct(); p.Attempt != 3 {
		t.Errorf("a pod that no kubelet will stop is ordered to attempt %d", p.Attempt)
	}
}
