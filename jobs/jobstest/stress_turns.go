package jobstest

import (
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/jobkit/jobkit/jobs"
)

// A world is a cluster under stress.
type world struct {
	*Cluster
	// specs are the jobs as they were submitted.
	specs     []jobs.Job
	strangers []*record
}

// pick uses up part of a number to choose among n things.
func pick(number *uint32, n int) int {
	choice := *number % uint32(n)
	*number /= uint32(n)
	return int(choice)
}

func (w *world) turn(e event) {
	switch n := pick(&e.what, 23); {
	case n < 8:
		w.pass(e)
	case n < 12:
		w.moveCache(e)
	case n < 20:
		w.disturb(e)
	default:
		w.mishap(e)
	}
}

func (w *world) moveCache(e event) {
	c := w.chaos.caches[pick(&e.a, len(w.chaos.caches))]
	to := [...]int{len(c.changes), c.seen + 1, c.seen + 3, c.seen - 1 - pick(&e.b, 6)}[pick(&e.what, 4)]
	if w.chaos.move(c, to); !w.silent {
		name := c.kind.Kind
		if c.run != nil {
			name = "job"
		}
		w.note(c.run, fmt.Sprintf("the %s cache is %d behind", name, len(c.changes)-c.seen))
	}
}

// pass runs the job controller or the queue once, perhaps with a fault at one of its calls.
func (w *world) pass(e event) {
	ch := w.chaos
	if pick(&e.what, 2) == 0 {
		w.note(nil, "every cache catches up")
		ch.catchUp()
	}
	w.hearSupervisors(e.c)
	ch.countdown, ch.strike = pick(&e.a, 4), w.strike(e)
	var err error
	if run := w.runs[pick(&e.a, len(w.runs))]; w.opts.Queue != nil && pick(&e.a, 3) == 0 {
		w.note(nil, "a pass of the queue")
		err = w.runQueue()
	} else {
		w.note(run, "a pass")
		err = w.reconcile(run, ch.cachedJob(run))
	}
	var fromServer *apierrors.StatusError
	if err != nil && !errors.As(err, &fromServer) && !errors.Is(err, errCrashed) {
		w.violate("a pass failed: %w", err)
	}
	if ch.strike = nil; ch.crashed {
		ch.crashed = false
		w.startController(time.Second)
	}
}

// hearSupervisors lets most supervisors report and obey, up to twice. The others are slow.
func (w *world) hearSupervisors(choice uint32) {
	for _, run := range w.runs {
		if !run.supervised {
			continue
		}
		for _, r := range run.children() {
			for range min(pick(&choice, 4), 2) {
				w.supervise(r)
			}
		}
	}
}

func (w *world) strike(e event) func(do func() error) error {
	switch pick(&e.b, 10) {
	case 0, 1:
		return func(do func() error) error {
			_ = do() // nobody is left to hear the answer
			w.note(nil, "the controller crashes")
			w.chaos.crashed = true
			return errCrashed
		}
	case 2:
		return func(func() error) error {
			w.note(nil, "a call fails")
			return errUnavailable
		}
	case 3:
		return func(do func() error) error {
			_ = do() // the answer is lost
			w.note(nil, "that call landed, but times out")
			return errTimeout
		}
	case 4:
		return func(do func() error) error {
			w.disturb(event{e.c, e.b, e.what, e.a})
			return do()
		}
	}
	return nil
}

// disturb is something that happens to a job while the controller is not looking.
// A step that does not apply, as to a child that has ended, does nothing.
func (w *world) disturb(e event) {
	position := pick(&e.a, len(w.runs))
	run := w.runs[position]
	switch n := pick(&e.what, 16); {
	case run.gone:
	case n < 3:
		run.startPending()
	case n < 5:
		w.clock.now = w.clock.now.Add([...]time.Duration{time.Second, 2 * time.Second, 31 * time.Second, 70 * time.Second}[pick(&e.b, 4)])
	case n < 7:
		for range 1 + pick(&e.b, 4) {
			w.endPods()
		}
	case n < 9:
		_ = w.edit(run, w.specs[position], e)(run)
	case n < 10:
		w.intrude(run, e)
	default:
		w.harm(run, e)
	}
}

// stressTaint is put on nodes under stress.
const stressTaint = "jobstest/broken"

// mendNodes takes that taint off every node.
func (w *world) mendNodes() {
	for _, r := range w.objects {
		if node, isNode := r.object.(*corev1.Node); isNode {
			mended := node.DeepCopy()
			mended.Spec.Taints = slices.DeleteFunc(mended.Spec.Taints, func(taint corev1.Taint) bool { return taint.Key == stressTaint })
			r.object = mended
		}
	}
}

func (w *world) harm(run *Run, e event) {
	children := run.children()
	if len(children) == 0 {
		return
	}
	r := children[pick(&e.b, len(children))]
	name := run.short(r.object.GetName())
	step := [...]Step{Exit(name, 0), Exit(name, 1), Exit(name, 137), Exit(name, 137), Preempt(name), Remove(name), Reboot(name)}[pick(&e.c, 7)]
	if run.supervised && pick(&e.c, 4) == 0 {
		step = [...]Step{Hang(), Unkillable(name), Progress(name, int64(e.c%100), 100), Taint(name, stressTaint)}[pick(&e.c, 4)]
	}
	if r.ended() {
		step = Remove(name)
	} else if !r.running() && !r.startable() && r.object.GetDeletionTimestamp() == nil {
		return // a suspended batch Job has no pod to harm
	}
	_ = step(run)
}

func (w *world) edit(run *Run, spec jobs.Job, e event) Step {
	largest := slices.MaxFunc(spec.Roles, func(a, b jobs.Role) int { return int(a.Replicas - b.Replicas) })
	switch n := pick(&e.b, 10); {
	case n < 3 && run.job.Policy.Suspend:
		return Resume()
	case n < 2:
		return Suspend()
	case n < 5:
		return Scale(largest.Name, int32(1+pick(&e.c, int(largest.Span())+1)))
	case n < 6 && pick(&e.c, 2) == 0:
		return Scale(largest.Name, -1)
	case n < 6:
		return editing("spoiled the spec", func(job *jobs.Job) { job.Policy.CleanPodPolicy = "Everything" })
	case n < 8:
		return editing("changed the ports", func(job *jobs.Job) { changePorts(job, int32(1024+pick(&e.c, 1000))) })
	}
	return editing("restored the spec", func(job *jobs.Job) { restore(job, spec) })
}

// changePorts gives each role's first container another number for the ports that the frameworks look for.
func changePorts(job *jobs.Job, number int32) {
	for i := range job.Roles {
		template := job.Roles[i].Template.DeepCopy()
		if template == nil || len(template.Spec.Containers) == 0 {
			continue
		}
		template.Spec.Containers[0].Ports = []corev1.ContainerPort{{Name: "pytorchjob-port", ContainerPort: number}, {Name: "tfjob-port", ContainerPort: number + 1}}
		job.Roles[i].Template = template
	}
}

// intrude gives a child's name and labels to an object of another owner, or takes all such away.
func (w *world) intrude(run *Run, e event) {
	if len(w.strangers) > 0 {
		w.dismissStrangers()
		return
	}
	job := run.job
	role := job.Roles[pick(&e.b, len(job.Roles))]
	stranger := &unstructured.Unstructured{}
	stranger.SetGroupVersionKind(job.KindOf(role.Name).Kind)
	stranger.SetNamespace(job.Owner.Namespace)
	stranger.SetName(job.ChildName(role.Name, int32(pick(&e.c, int(max(role.Replicas, 1))))))
	stranger.SetLabels(job.RoleSelector(role.Name))
	stranger.SetUID(w.newUID())
	stranger.SetOwnerReferences([]metav1.OwnerReference{jobs.Owner{Kind: job.Owner.Kind, Name: "stranger", UID: "uid-stranger"}.Reference()})
	if w.objects[keyOf(stranger)] == nil {
		w.note(run, "a stranger takes the name "+stranger.GetName())
		w.strangers = append(w.strangers, &record{})
		w.put(w.strangers[0], stranger)
	}
}

func (w *world) dismissStrangers() {
	for _, r := range w.strangers {
		w.note(nil, "the stranger leaves")
		w.remove(r)
	}
	w.strangers = nil
}
