package jobs

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/jobkit/jobkit/internal/apiobject"
	"github.com/jobkit/jobkit/internal/guard"
	"github.com/jobkit/jobkit/jobs/lifecycle"
)

const (
	// maxWrites bounds one pass, so that a large job takes turns with the others.
	maxWrites = 500
	// reservedWrites is room for the status, a second write after a refusal, and events.
	reservedWrites = 4 + maxWarnings
	// maxPassBytes bounds the templates of the children that one pass builds, and so its memory.
	maxPassBytes = 8 << 20
)

// A budget is the writes that one pass may still make.
type budget struct {
	left int
	// exceeded is set once a write has had to be left for the next pass.
	exceeded bool
}

// afford returns the first of the items, as many as the budget has room for.
func afford[T any](b *budget, items []T) []T {
	if len(items) > b.left {
		b.exceeded = true
		items = items[:b.left]
	}
	b.left -= len(items)
	return items
}

// writesWithinBudget turns the work into writes, in the plan's order, until the budget
// runs out. So no child is made while a supporting object is left for later.
func (p planner) writesWithinBudget(job Job) (Plan, error) {
	work := p.work
	writes := &budget{left: maxWrites - reservedWrites}
	var plan Plan
	inFlight := p.seen.snapshot.InFlight
	isGoing := func(child *Child) bool { return inFlight != nil && inFlight.Deletes(child.Object.GetUID()) }
	for _, child := range afford(writes, slices.DeleteFunc(slices.Clone(work.deleteChildren), isGoing)) {
		plan.Delete = append(plan.Delete, job.deletionOf(child))
	}
	plan.Delete = append(plan.Delete, afford(writes, work.forced)...)
	for _, object := range afford(writes, work.deleteAgain) {
		// Any other propagation would give it a finalizer.
		plan.Delete = append(plan.Delete, Deletion{Ref: refOf(object), UID: object.GetUID(), Propagation: metav1.DeletePropagationBackground})
	}
	for _, object := range afford(writes, work.deleteObjects) {
		plan.Delete = append(plan.Delete, Deletion{Ref: refOf(object), UID: object.GetUID()})
	}
	for _, replica := range afford(writes, work.ensureServices) {
		plan.Ensure = append(plan.Ensure, replicaService(job, replica.Role, replica.Index))
	}
	plan.Ensure = append(plan.Ensure, afford(writes, work.resources.ensure)...)
	declarePorts(job, p.wired.all, plan.Ensure)
	var suspendErr error
	for _, child := range afford(writes, work.suspendInPlace) {
		suspendErr = cmp.Or(suspendErr, guard.Do(func() { plan.Update = append(plan.Update, job.KindOf(child.Role).Suspend(child.Object)) }))
	}
	plan.Update = append(plan.Update, afford(writes, work.halts)...)
	for _, update := range afford(writes, work.markings) {
		// Its other write would meet a conflict, or leave nothing to mark.
		same := func(child *Child) bool { return child.Object == update.Old }
		halted := slices.ContainsFunc(work.halts, func(halt Update) bool { return halt.Old == update.Old })
		if !halted && !slices.ContainsFunc(work.suspendInPlace, same) && !slices.ContainsFunc(work.deleteChildren, same) {
			plan.Update = append(plan.Update, update)
		}
	}
	plan.Update = append(plan.Update, afford(writes, work.resources.update)...)
	if !p.next.suspended {
		plan.Update = append(plan.Update, afford(writes, p.wired.updates)...)
	}

	built := 0
	for _, m := range work.launch {
		if m.Standing == lifecycle.Absent && inFlight != nil && inFlight.Creates(job.KindOf(m.Role).Kind.Kind, job.ChildName(m.Role, m.Index)) {
			continue
		}
		if writes.left == 0 || built >= maxPassBytes {
			writes.exceeded = true
			break
		}
		object, err := p.buildChild(job, m)
		if err != nil {
			return plan, err
		}
		if m.Standing == lifecycle.Absent {
			plan.Create = append(plan.Create, object)
			built += findRole(job.Roles, m.Role).Template.Size()
			writes.left--
		} else if m.Standing == lifecycle.Kept {
			updates := job.relabelChild(&p.next.children[m.Position], object)
			plan.Update = append(plan.Update, updates...)
			writes.left = max(writes.left-len(updates), 0)
		} else if update, ready := job.KindOf(m.Role).Resume(p.next.children[m.Position].Object, object); ready {
			plan.Update = append(plan.Update, update)
			writes.left--
		}
	}
	plan.More = writes.exceeded
	return plan, suspendErr
}

func (j Job) deletionOf(child *Child) Deletion {
	k := j.KindOf(child.Role)
	deletion := Deletion{Ref: Ref{Kind: k.Kind, Name: child.Object.GetName()}, UID: child.Object.GetUID(), Propagation: k.Propagation}
	if own := kindOf(child.Object); !own.Empty() && own != k.Kind {
		// It is a bare pod in a role that runs in Jobs, or a Job of no role.
		deletion.Kind = own
		deletion.Propagation = ""
		if own == batchKind {
			deletion.Propagation = metav1.DeletePropagationForeground
		}
	}
	return deletion
}

// buildChild makes the child that an index should have now.
func (p planner) buildChild(job Job, m lifecycle.Member) (Object, error) {
	kind, role, name := job.KindOf(m.Role), findRole(job.Roles, m.Role), job.ChildName(m.Role, m.Index)
	replica := Replica{Role: role.Name, Index: m.Index, Attempt: m.Attempt, Suspended: p.next.suspended}
	if kind.Build == nil || kind.Read == nil || kind.Kind.Kind == "" {
		return nil, fmt.Errorf("building %s/%s: the ChildKind of %s needs Kind, Read and Build", job.Owner.Namespace, name, role.Name)
	}
	var object Object
	err := guard.Call(func() (err error) {
		object, err = kind.Build(job, replica, func(pod *corev1.Pod) {
			applyEdits(job, p.wired.all, Draft{Replica: replica, Pod: pod, MainContainer: role.mainName()})
		})
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("building %s %s/%s: %w", kind.Kind.Kind, job.Owner.Namespace, name, err)
	}
	job.own(object, kind.Kind, name)
	return object, nil
}

// applyEdits lets each plugin change a pod, except for the labels that say which replica it is.
func applyEdits(job Job, wirings []Wiring, draft Draft) {
	pod := draft.Pod
	identity := map[string]string{}
	for _, suffix := range [...]string{labelRole, labelIndex, labelAttempt} {
		if value, set := labelValue(pod.Labels, job.LabelPrefix, suffix); set {
			identity[job.label(suffix)] = value
		}
	}
	for _, wiring := range wirings {
		if wiring.Edit == nil {
			continue
		}
		if pod.Labels == nil {
			pod.Labels = map[string]string{}
		}
		if pod.Annotations == nil {
			pod.Annotations = map[string]string{}
		}
		wiring.Edit(draft)
	}
	addLabels(pod, identity)
	if identity[job.label(labelAttempt)] != "" {
		job.annotateAttempt(pod, draft.Attempt)
	}
	if len(pod.Annotations) == 0 {
		pod.Annotations = nil
	}
}

// annotateAttempt repeats a replacement's attempt in an annotation. Otherwise a webhook that
// drops the label would have each replacement taken for its retired predecessor.
func (j Job) annotateAttempt(pod *corev1.Pod, attempt int32) {
	if attempt > 0 {
		annotate(pod, j.label(labelAttempt), strconv.Itoa(int(attempt)))
	} else if len(pod.Annotations) > 0 {
		delete(pod.Annotations, j.label(labelAttempt))
	}
}

// relabelChild lists the updates that restart a kept child in place. Of a pod in a Job, it is the pod that gets the order.
func (j Job) relabelChild(child *Child, want Object) []Update {
	batch, isBatch := want.(*batchv1.Job)
	if !isBatch || child.Pod == nil {
		return []Update{j.relabel(child.Object, want)}
	}
	updates := []Update{j.relabel(child.Pod, &corev1.Pod{ObjectMeta: batch.Spec.Template.ObjectMeta})}
	if kindOf(child.Object) == batchKind {
		// The Job's template stays as it was, and so must the hash of that.
		delete(batch.Annotations, j.label(annotationTemplate))
		updates = append(updates, j.relabel(child.Object, want))
	}
	return slices.DeleteFunc(updates, func(update Update) bool { return apiobject.Same(update.Old, update.New) })
}

// relabel is the update that makes a kept child the one that would be built now. It carries the order to start.
func (j Job) relabel(have, want Object) Update {
	relabelled := copyOf(have)
	// The leader's rank may have gone to another pod.
	kept := maps.Clone(have.GetLabels())
	if j.HasSpares() {
		delete(kept, j.label(labelLeader))
	}
	relabelled.SetLabels(labels.Merge(kept, want.GetLabels()))
	relabelled.SetAnnotations(labels.Merge(have.GetAnnotations(), want.GetAnnotations()))
	return Update{Old: have, New: relabelled}
}
