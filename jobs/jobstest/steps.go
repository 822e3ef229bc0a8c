package jobstest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/jobkit/jobkit/internal/apiobject"
	"github.com/jobkit/jobkit/jobs"
)

// A Step is something that happens to a job, or a check of it.
type Step func(*Run) error

// Start makes the named children running and ready. With no name, it does so for
// every child that can be started now, and admits the job's Volcano PodGroups and Kueue Workloads.
func Start(children ...string) Step {
	return func(run *Run) error {
		if len(children) == 0 {
			run.startPending()
		}
		for _, name := range children {
			err := onChild(name, "started", func(c *Cluster, r *record) { c.start(r) })(run)
			if err != nil {
				return err
			}
		}
		return nil
	}
}

func (c *Cluster) start(r *record) {
	runs := r.running()
	c.report(r, func(pod *corev1.Pod) { setRunning(pod, c.clock.now) })
	if !runs {
		c.startSupervisor(r)
	}
}

func (r *Run) startPending() (started bool) {
	c := r.cluster
	for _, child := range r.children() {
		if child.startable() && !c.isOnDeadNode(child) {
			c.noteObject(r, "started", child)
			c.start(child)
			started = true
		}
	}
	return r.admitGangs() || started
}

func (r *Run) admitGangs() (admitted bool) {
	for _, ref := range slices.SortedFunc(maps.Keys(r.records), compareRefs) {
		record := r.records[ref]
		group, isCustom := record.object.(*unstructured.Unstructured)
		if !isCustom || (group.Object["status"] != nil && apiobject.Condition(group, quotaReserved).Status != metav1.ConditionFalse) {
			continue
		}
		switch ref.Kind.Group {
		case "scheduling.volcano.sh":
			group = group.DeepCopy()
			group.Object["status"] = map[string]any{"phase": "Inqueue"}
		case "kueue.x-k8s.io":
			reserved := metav1.Condition{Type: quotaReserved, Status: metav1.ConditionTrue, LastTransitionTime: metav1.NewTime(r.cluster.Now())}
			group = apiobject.WithCondition(group, reserved)
		default:
			continue
		}
		r.cluster.noteObject(r, "admitted", record)
		r.cluster.put(record, group)
		admitted = true
	}
	return admitted
}

// startAll starts children, and those that were waiting for them, until none is left.
func startAll(run *Run) error {
	for run.startPending() {
		if err := run.cluster.settle(); err != nil {
			return err
		}
	}
	return nil
}

// Finish starts every child, and has those that the job waits for exit with 0,
// until there are none. A program that hangs does not exit, so its job stays unfinished.
func Finish() Step {
	return func(run *Run) error {
		for {
			if err := startAll(run); err != nil {
				return err
			}
			awaited := run.Awaited()
			if len(awaited) == 0 {
				return nil
			}
			for _, name := range awaited {
				if err := Exit(name, 0)(run); err != nil {
					return err
				}
			}
			if err := run.cluster.settle(); err != nil {
				return err
			}
		}
	}
}

// onChild makes a step of something that happens to a child that has not ended.
func onChild(name, verb string, happen func(*Cluster, *record)) Step {
	return func(run *Run) error {
		r, err := run.child(name)
		if err != nil {
			return err
		}
		if r.ended() {
			return fmt.Errorf("%s has already ended", name)
		}
		run.cluster.noteObject(run, verb, r)
		happen(run.cluster, r)
		return nil
	}
}

// Exit has a child's containers exit. As on a real node, the controller sees that before
// it sees the pod's phase change. If the pod's restart policy has the kubelet restart them,
// it is not ready until the next [Start]. A batch Job completes or fails. In a job that restarts
// in place, a failure is only its program's, and the pod stays.
func Exit(child string, code int32) Step {
	return onChild(child, fmt.Sprintf("exit %d of", code), func(c *Cluster, r *record) { c.exit(r, "", code, reasonOf(code)) })
}

// ExitContainer is an [Exit] of one container of a running child. Its others run on, as sidecars do.
// It cannot be an init container.
func ExitContainer(child, container string, code int32) Step {
	exit := onChild(child, fmt.Sprintf("exit %d of %s in", code, container), func(c *Cluster, r *record) { c.exit(r, container, code, reasonOf(code)) })
	return func(run *Run) error {
		runs := func(s corev1.ContainerStatus) bool { return s.Name == container && s.State.Running != nil }
		if pod := run.Pod(child); pod != nil && !slices.ContainsFunc(pod.Status.ContainerStatuses, runs) {
			return fmt.Errorf("%s has no running container %q", child, container)
		}
		return exit(run)
	}
}

// OutOfMemory is an [Exit] by the kernel's hand.
func OutOfMemory(child string) Step {
	return onChild(child, "out of memory in", func(c *Cluster, r *record) { c.exit(r, "", 137, "OOMKilled") })
}

// Reboot is the [Exit] that a child's node reports when it comes back from a loss of power.
func Reboot(child string) Step {
	return onChild(child, "reboot under", func(c *Cluster, r *record) {
		r.suffer().disrupted = true
		c.exit(r, "", 255, rebootReason)
	})
}

// Preempt has the scheduler mark a child as disrupted and delete it.
func Preempt(child string) Step { return onChild(child, "preempted", (*Cluster).preempt) }

func (c *Cluster) preempt(r *record) {
	r.disrupt()
	r.preempted = true
	c.report(r, func(pod *corev1.Pod) { setDisrupted(pod, corev1.PodReasonPreemptionByScheduler, c.clock.now) })
	c.delete(r)
}

// Block keeps a child's containers waiting for a reason, such as "ImagePullBackOff".
func Block(child, reason string) Step {
	return onChild(child, reason+" in", func(c *Cluster, r *record) { c.report(r, func(pod *corev1.Pod) { setWaiting(pod, reason, "") }) })
}

// Remove makes a child vanish, as garbage collection or a forced deletion does.
func Remove(child string) Step {
	return func(run *Run) error {
		r, err := run.child(child)
		if err == nil {
			run.cluster.noteObject(run, "removed", r)
			r.disrupt()
			run.cluster.remove(r)
		}
		return err
	}
}

// Linger says whether deleted children stay terminating. By default they go at once.
func Linger(on bool) Step {
	return func(run *Run) error {
		run.linger = on
		return nil
	}
}

// Edit changes the job's spec. The function may change the job's Roles in place,
// but must replace, not change, what they and the policy point to. What a framework
// derives from its spec, such as its errors, stays as it was: for that, use [Redescribe].
func Edit(edit func(*jobs.Job)) Step { return editing("edited the spec", edit) }

// Redescribe gives the job another description, as an edit of its manifest would. Its
// Owner and Status stay.
func Redescribe(job jobs.Job) Step {
	return Edit(func(stored *jobs.Job) {
		owner, s := stored.Owner, stored.Status
		*stored = job
		stored.Owner, stored.Status = owner, s
	})
}

func editing(what string, edit func(*jobs.Job)) Step {
	return func(run *Run) error {
		if run.gone {
			return errors.New("the job has been deleted")
		}
		v := *run.version
		v.job.Roles = slices.Clone(v.job.Roles)
		edit(&v.job)
		v.job.Owner.Generation++
		if run.binding != nil {
			v.edits = append(slices.Clip(v.edits), edit)
		}
		run.cluster.note(run, what)
		run.publish(&v)
		return nil
	}
}

// Suspend sets Suspend in the job's run policy.
func Suspend() Step {
	return editing("asked to suspend", func(job *jobs.Job) { job.Policy.Suspend = true })
}

// Resume clears Suspend in the job's run policy.
func Resume() Step {
	return editing("asked to resume", func(job *jobs.Job) { job.Policy.Suspend = false })
}

// Scale is an [Edit] of a role's replicas.
func Scale(role string, replicas int32) Step {
	return func(run *Run) error {
		if run.job.Role(role).Name == "" {
			return fmt.Errorf("%s has no role %q", run.job.Owner.Name, role)
		}
		return editing(fmt.Sprintf("scaled %s to %d", role, replicas), func(job *jobs.Job) {
			for i := range job.Roles {
				if strings.EqualFold(job.Roles[i].Name, role) {
					job.Roles[i].Replicas = replicas
				}
			}
		})(run)
	}
}

// Wait lets time pass.
func Wait(d time.Duration) Step { return func(run *Run) error { return run.cluster.Wait(d) } }

// Together takes steps while the controller is not looking, so that it sees them all at once.
func Together(steps ...Step) Step {
	return func(run *Run) error {
		c := run.cluster
		defer func(was bool) { c.holding = was }(c.holding)
		c.holding = true
		for _, step := range steps {
			if err := step(run); err != nil {
				return err
			}
		}
		return nil
	}
}
