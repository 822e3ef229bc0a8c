package jobstest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobkit/jobkit/internal/protocol"
	"github.com/jobkit/jobkit/jobs/supervisor"
)

// Supervisors play the supervisors in pods of your own, for a test of a reconciler that uses a
// [supervisor.Hub] without package jobs. They speak the real protocol to your real hub. The zero
// value is ready for use. It is not safe for concurrent use.
//
// They are no kubelet: you set each pod's status, as with [PodBuilder]. Their programs print news all
// the time, so an attempt that has run for a second has made progress.
type Supervisors struct {
	byUID map[types.UID]*process
}

// Play has the supervisor of each pod that is wrapped and running report and obey, until it has nothing
// more to say. The key is the data of the job's Secret, and now is the time on the hub's clock. Each pod
// needs a UID of its own. Play reports whether any program has stopped or started, or been released.
func (s *Supervisors) Play(hub http.Handler, key map[string][]byte, now time.Time, all ...corev1.Pod) (changed bool) {
	for i := range all {
		pod := &all[i]
		p := s.of(pod, now)
		for again := p != nil && !p.silent && !p.exited; again; {
			before := *p
			p.sequence++
			report := p.report(now)
			report.Child = string(pod.UID)
			report.Pod = report.Child
			report.Node = pod.Spec.NodeName
			if order, answered := p.send(context.Background(), hub, key[protocol.KeyFile], report); answered {
				p.stopFor(order)
				p.startFor(order, now)
				p.exited = p.state == protocol.Failed && (order.Release || !p.config.Hold)
			}
			again = p.state != before.state || p.order.Attempt != before.order.Attempt
			changed = changed || again || p.exited
		}
	}
	return changed
}

// of returns a pod's supervisor, which it starts if need be, or nil if the pod has none that runs.
func (s *Supervisors) of(pod *corev1.Pod, now time.Time) *process {
	if pod.Status.Phase != corev1.PodRunning || !supervisor.IsWrapped(&pod.Spec) {
		return nil
	}
	if s.byUID[pod.UID] == nil {
		p := newProcess(&pod.Spec, 1)
		if order, found := protocol.OrderIn(pod.Annotations); found {
			p.stopFor(order)
			p.startFor(order, now)
		}
		if s.byUID == nil {
			s.byUID = map[types.UID]*process{}
		}
		s.byUID[pod.UID] = p
	}
	return s.byUID[pod.UID]
}

// Crash has a pod's program exit with an error. The hub hears of that at the next Play.
func (s *Supervisors) Crash(pod *corev1.Pod, code int32, now time.Time) error {
	if code == 0 {
		return errors.New("a crash needs a code other than 0: for a success, end the pod itself")
	}
	return s.ifRunning(pod, func(p *process) { p.fail(code, reasonOf(code), now) })
}

// Silence cuts a pod's supervisor off, as the death of its node does.
func (s *Supervisors) Silence(pod *corev1.Pod) error {
	return s.ifRunning(pod, func(p *process) { p.silent = true })
}

// Unkillable has a pod's processes outlast any order to stop.
func (s *Supervisors) Unkillable(pod *corev1.Pod) error {
	return s.ifRunning(pod, func(p *process) { p.unkillable = true })
}

func (s *Supervisors) ifRunning(pod *corev1.Pod, change func(*process)) error {
	if _, runs := s.Running(pod); !runs {
		return fmt.Errorf("no supervised program runs in %s: it must be wrapped and running at a call of Play", pod.Name)
	}
	change(s.byUID[pod.UID])
	return nil
}

// Running reports whether a pod's program runs, and in which attempt.
func (s *Supervisors) Running(pod *corev1.Pod) (attempt int32, runs bool) {
	if p := s.byUID[pod.UID]; p != nil && p.state == protocol.Running {
		return p.order.Attempt, true
	}
	return 0, false
}

// Exited reports whether a pod's supervisor has exited after a crash, and with what code. It does that
// once no restart in place will follow. End the pod then, as its kubelet would.
func (s *Supervisors) Exited(pod *corev1.Pod) (code int32, exited bool) {
	if p := s.byUID[pod.UID]; p != nil && p.exited {
		return p.code, true
	}
	return 0, false
}
