package lifecycle_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/status"
)

var epoch = time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)

// A world is a caller of Step with its replicas, their kubelets and their supervisors.
type world struct {
	spec     lifecycle.Spec
	state    lifecycle.State
	replicas []lifecycle.Replica
	now      time.Time
	made     int
	// stuck are the replicas whose processes will not stop, and silent those whose supervisor is cut off.
	stuck, silent sets.Set[string]
	log           strings.Builder
	// said is what the last step had to say beside its writes, which is logged only when it changes.
	said string
}

func newWorld(spec lifecycle.Spec) *world {
	spec.Roles = slices.Clone(spec.Roles)
	return &world{spec: spec, now: epoch, stuck: sets.New[string](), silent: sets.New[string]()}
}

func nameOf(role string, index int32) string { return fmt.Sprintf("%s-%d", role, index) }

func (w *world) find(name string) *lifecycle.Replica {
	if i := slices.IndexFunc(w.replicas, func(r lifecycle.Replica) bool { return nameOf(r.Role, r.Index) == name }); i >= 0 {
		return &w.replicas[i]
	}
	return nil
}

func (w *world) byID(id string) *lifecycle.Replica {
	if i := slices.IndexFunc(w.replicas, func(r lifecycle.Replica) bool { return r.ID == id }); i >= 0 {
		return &w.replicas[i]
	}
	return nil
}

// supervise has each supervisor obey the order of the stored state, and report.
func (w *world) supervise() {
	for i, order := range lifecycle.Orders(w.state, w.replicas) {
		r := &w.replicas[i]
		if r.Process == nil || w.silent.Has(r.ID) {
			continue
		}
		p := *r.Process
		if order.Attempt > p.Attempt {
			p = lifecycle.Process{Attempt: order.Attempt, Since: w.now, Heard: true, Holds: true, Idle: true, Stopped: !w.stuck.Has(r.ID)}
		}
		if order.Start && order.Attempt == p.Attempt && p.Stopped && p.Activity.Started.IsZero() {
			p.Idle = false
			p.Activity.Started = w.now
		}
		p.Activity.Heard = w.now
		r.Process = &p
	}
}

// store keeps a state as an annotation would.
func (w *world) store(state lifecycle.State) {
	text, err := json.Marshal(state)
	w.state = lifecycle.State{}
	if err = errors.Join(err, json.Unmarshal(text, &w.state)); err != nil {
		panic(err)
	}
}

// act carries out the first writes of an output, and describes them.
func (w *world) act(out lifecycle.Output, most int) (done []string) {
	do := func(verb string, members []lifecycle.Member, write func(lifecycle.Member)) {
		for _, m := range members[:min(len(members), most-len(done))] {
			write(m)
			done = append(done, fmt.Sprintf("%s %s@%d", verb, nameOf(m.Role, m.Index), m.Attempt))
		}
	}
	change := func(edit func(*lifecycle.Replica, lifecycle.Member)) func(lifecycle.Member) {
		return func(m lifecycle.Member) {
			if r := w.byID(m.Replica.ID); r != nil {
				edit(r, m)
			}
		}
	}
	do("delete", out.Delete, change(func(r *lifecycle.Replica, _ lifecycle.Member) { w.disrupt(r, pods.ReasonDeleted) }))
	suspended := slices.DeleteFunc(slices.Clone(out.Stop), func(m lifecycle.Member) bool { return m.Standing == lifecycle.Kept })
	do("suspend", suspended, change(func(r *lifecycle.Replica, _ lifecycle.Member) { r.Suspended, r.Ready = true, false }))
	do("start", out.Start, change(func(r *lifecycle.Replica, m lifecycle.Member) {
		r.Attempt, r.Suspended, r.Active, r.Finding = m.Attempt, false, true, nil
	}))
	do("create", out.Create, func(m lifecycle.Member) {
		w.made++
		suspended := out.State.Phase == status.Suspended
		r := lifecycle.Replica{ID: fmt.Sprintf("%s-%03d", nameOf(m.Role, m.Index), w.made), Role: m.Role, Index: m.Index, Attempt: m.Attempt, Suspended: suspended}
		r.Active = !suspended
		w.replicas = append(w.replicas, r)
	})
	return done
}

func (w *world) disrupt(r *lifecycle.Replica, reason string) {
	r.Deleting, r.Ready = true, false
	r.Result = cmp.Or(r.Result, &pods.Result{Outcome: pods.Disruption, Reason: reason, Time: w.now})
}

// exit ends a replica's program, and reports whether one was running.
func (w *world) exit(r *lifecycle.Replica, code int32) bool {
	if r == nil || !r.Ready || r.Result != nil || (r.Process != nil && r.Process.Idle) {
		return false
	}
	result := &pods.Result{Outcome: pods.Failure, Time: w.now, Reason: "Error", Exits: []pods.Exit{{Container: "main", Code: code}}}
	switch {
	case code == 0:
		r.Result, r.Ready, r.Active, r.Ended = &pods.Result{Outcome: pods.Success, Time: w.now}, false, false, true
	case r.Process != nil:
		r.Process = ptr.To(*r.Process)
		r.Process.Result, r.Process.Idle = result, true
	default:
		r.Result, r.Ready, r.Active, r.Ended = result, false, false, true
	}
	return true
}

// kubelets removes the deleted replicas, stops the suspended ones, and starts the new ones.
func (w *world) kubelets() {
	w.replicas = slices.DeleteFunc(w.replicas, func(r lifecycle.Replica) bool { return r.Deleting })
	for i := range w.replicas {
		switch r := &w.replicas[i]; {
		case r.Suspended:
			r.Active = false
		case !r.Ready && r.Result == nil:
			r.Ready = true
			if w.spec.RestartInPlace && r.Process == nil {
				r.Process = &lifecycle.Process{Attempt: r.Attempt, Since: w.now, Heard: true, Holds: true, Stopped: true, Idle: true}
			}
		}
	}
}

// settle takes steps until one changes nothing, and logs each.
func (w *world) settle(t interface{ Fatal(...any) }) {
	for range 20 {
		w.supervise()
		out, err := lifecycle.Step(w.spec, w.state, slices.Clone(w.replicas), w.now)
		if err != nil {
			t.Fatal(err)
		}
		before := w.state
		w.store(out.State)
		done := w.act(out, math.MaxInt)
		if said := describe(out); said != w.said || len(done) > 0 {
			fmt.Fprintf(&w.log, "    %s\n", strings.Join(append([]string{said}, done...), "; "))
			w.said = said
		}
		if len(done) == 0 && equality.Semantic.DeepEqual(before, w.state) {
			return
		}
	}
	t.Fatal("the steps do not come to rest:\n", w.log.String())
}

func describe(out lifecycle.Output) string {
	s := out.State
	parts := []string{fmt.Sprintf("%s, %d failures, %d disruptions", strings.TrimSpace(string(s.Phase)+" "+s.Reason), s.Failures, s.Disruptions)}
	for _, incident := range out.Incidents {
		parts = append(parts, "counts "+nameOf(incident.Role, incident.Index))
	}
	if out.Need != nil {
		parts = append(parts, "needs a live read")
	}
	awaited := map[lifecycle.Awaited]string{
		lifecycle.OldAttempt: "old", lifecycle.Predecessor: "predecessor", lifecycle.Processes: "processes of",
		lifecycle.Suspension: "pods of", lifecycle.Backoff: "backoff of", lifecycle.Turn: "turn of",
	}
	if len(out.Waits) > 0 {
		parts = append(parts, fmt.Sprintf("waits for %s %s", awaited[out.Waits[0].For], nameOf(out.Waits[0].Role, out.Waits[0].Index)))
	}
	if out.After > 0 {
		parts = append(parts, "again in "+out.After.String())
	}
	return strings.Join(parts, "; ")
}
