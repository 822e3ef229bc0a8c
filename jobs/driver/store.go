package driver

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/jobkit/jobkit/internal/marks"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

// A store is the engine's way to the API server, for one pass over one job.
type store[T client.Object] struct {
	*Driver[T]
	// decoded is the version that the pass read, or has since written.
	decoded[T]
	job jobs.Job
	// fault is why the job could not be described, or nil.
	fault error
	pass  Pass
}

func (s *store[T]) reportPass() {
	if !s.job.Managed() {
		s.pass = Pass{Owner: s.job.Owner, Released: true}
	}
	s.Driver.reportPass(s.pass)
}

func (s *store[T]) Counted(incidents []policy.Incident) {
	s.pass.Incidents = append(s.pass.Incidents, incidents...)
}

func (s *store[T]) Fault(ctx context.Context, reason string, err error) {
	s.pass.Faults = append(s.pass.Faults, reason)
	logFault(ctx, reason, err)
}

func (s *store[T]) List(ctx context.Context, kind schema.GroupVersionKind, live bool) ([]jobs.Object, error) {
	owner := s.job.Owner
	if live {
		objects, err := s.api.list(ctx, kind, client.InNamespace(owner.Namespace), client.MatchingLabels(s.job.Selector()))
		return slices.DeleteFunc(objects, func(o jobs.Object) bool { return controllerOf(o).UID != "" && !owner.Controls(o) }), err
	}
	cache, err := s.watches.store(ctx, kind, sharedSelector(s.job))
	if err != nil {
		return nil, err
	}
	owned, ownedErr := cache.ByIndex(ownerIndex, ownerKey(owner.Namespace, owner.UID))
	orphans, orphansErr := cache.ByIndex(ownerIndex, ownerKey(owner.Namespace, ""))
	objects := itemsAs[jobs.Object](owned)
	for _, orphan := range itemsAs[jobs.Object](orphans) {
		// One that lost its owner between the two reads is in both.
		sameName := func(other jobs.Object) bool { return other.GetName() == orphan.GetName() }
		if marks.Has(orphan, s.job.Selector()) && !slices.ContainsFunc(objects[:len(owned)], sameName) {
			objects = append(objects, orphan)
		}
	}
	return objects, errors.Join(ownedErr, orphansErr)
}

func (s *store[T]) Names(ctx context.Context, kind schema.GroupVersionKind) (sets.Set[string], error) {
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	err := s.api.List(ctx, list, client.InNamespace(s.job.Owner.Namespace))
	names := make(sets.Set[string], len(list.Items))
	for i := range list.Items {
		names.Insert(list.Items[i].Name)
	}
	return names, err
}

// sharedSelector selects the objects of a job and of all that are labelled like it.
func sharedSelector(job jobs.Job) string {
	job.Owner.Name = ""
	selector := job.Selector()
	terms := slices.Sorted(maps.Keys(selector))
	for i, key := range terms {
		if selector[key] != "" {
			terms[i] += "=" + selector[key]
		}
	}
	return strings.Join(terms, ",")
}

func (s *store[T]) Get(ctx context.Context, ref jobs.Ref) (jobs.Object, error) {
	object := s.api.newObject(ref.Kind)
	err := s.api.Get(ctx, client.ObjectKey{Namespace: s.job.Owner.Namespace, Name: ref.Name}, object)
	return tidy(object, ref.Kind), err
}

func (s *store[T]) Priorities(ctx context.Context) (map[string]int32, error) {
	return s.api.priorityClasses(ctx)
}

// PodEvents finds none for an operator that may not list events, as under an earlier release's RBAC.
func (s *store[T]) PodEvents(ctx context.Context) ([]corev1.Event, error) {
	var events []corev1.Event
	for _, selector := range []client.MatchingFields{{"type": corev1.EventTypeWarning}, {"reason": "Killing"}} {
		selector["involvedObject.kind"] = "Pod"
		var list corev1.EventList
		if err := s.api.List(ctx, &list, client.InNamespace(s.job.Owner.Namespace), selector); apierrors.IsForbidden(err) {
			log.FromContext(ctx).Info("pods are judged without their events", "cause", err.Error())
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		events = append(events, list.Items...)
	}
	return events, nil
}

func (s *store[T]) PodsOf(ctx context.Context, job *batchv1.Job) ([]*corev1.Pod, error) {
	const most = 500
	var list corev1.PodList
	err := s.api.List(ctx, &list, client.InNamespace(job.Namespace), client.MatchingLabels{batchv1.ControllerUidLabel: string(job.UID)}, client.Limit(most))
	pods := make([]*corev1.Pod, len(list.Items))
	for i := range list.Items {
		pods[i] = &list.Items[i]
	}
	return pods, err
}

func (s *store[T]) Warnings(ctx context.Context, object jobs.Object) ([]corev1.Event, error) {
	var list corev1.EventList
	about := client.MatchingFields{"involvedObject.uid": string(object.GetUID()), "type": corev1.EventTypeWarning}
	err := s.api.List(ctx, &list, client.InNamespace(object.GetNamespace()), about)
	return list.Items, err
}

func (s *store[T]) WriteStatus(ctx context.Context, next status.Job) (status.Job, error) {
	stored, err := s.writeStatus(ctx, s.decoded, next)
	if apierrors.IsNotFound(err) && s.exists(ctx) {
		s.Emit(jobs.Event{Warning: true, Reason: status.ReasonRefused, Message: errNoSubresource.Error()})
		err = errNoSubresource
	}
	if err != nil {
		return status.Job{}, err
	}
	s.decoded = stored
	s.latest.put(stored)
	described := s.config.Describe(stored.object).Status
	s.pass.After = described
	if described.ObservedGeneration != next.ObservedGeneration && !s.describesStatus(next) {
		return described, errors.New("driver.Config.Describe does not return the status that SetStatus stores: set the job's Status there")
	}
	return described, nil
}

var errNoSubresource = errors.New("the CRD has no status subresource: mark its type with +kubebuilder:subresource:status, and install it again")

// exists reports whether the API server is known to have the job still.
func (s *store[T]) exists(ctx context.Context) bool {
	live, err := s.Get(ctx, jobs.Ref{Kind: s.kind, Name: s.job.Owner.Name})
	return err == nil && live.GetUID() == s.job.Owner.UID
}

// describesStatus tells a mistake in the Config from a CRD that drops fields.
func (s *store[T]) describesStatus(next status.Job) bool {
	probe := s.object.DeepCopyObject().(T)
	s.config.SetStatus(probe, next)
	return s.config.Describe(probe).Status.ObservedGeneration == next.ObservedGeneration
}

// writeStatus returns the job as the server has it afterwards.
func (d *Driver[T]) writeStatus(ctx context.Context, version decoded[T], next status.Job) (decoded[T], error) {
	object := version.object
	updated := object.DeepCopyObject().(T)
	d.config.SetStatus(updated, next)
	patch, err := lockedPatch(object, updated)
	if err != nil {
		return version, err
	}

	var stored client.Object = empty[T]()
	if len(version.mistakes) > 0 {
		stored = d.prototype() // the answer could not be decoded either
	}
	stored.SetNamespace(object.GetNamespace())
	stored.SetName(object.GetName())
	if err := d.manager.GetClient().Status().Patch(ctx, stored, patch); err != nil {
		return version, err
	}
	if raw, isRaw := stored.(*unstructured.Unstructured); isRaw {
		return salvage[T](raw)
	}
	stored.SetManagedFields(nil)
	return decoded[T]{object: stored.(T)}, nil
}

func (s *store[T]) Create(ctx context.Context, object jobs.Object) error {
	return s.api.create(ctx, object)
}

func (s *store[T]) Update(ctx context.Context, update jobs.Update) error {
	return s.api.update(ctx, update)
}

func (s *store[T]) Delete(ctx context.Context, deletion jobs.Deletion) error {
	opts := &client.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &deletion.UID}}
	if deletion.Propagation != "" {
		opts.PropagationPolicy = &deletion.Propagation
	}
	if deletion.Force {
		opts.GracePeriodSeconds = new(int64(0))
	}
	return s.api.Delete(ctx, stub(deletion.Kind, s.job.Owner.Namespace, deletion.Name), opts)
}

func (s *store[T]) DeleteJob(ctx context.Context) error {
	owner := s.job.Owner
	return s.api.Delete(ctx, stub(s.kind, owner.Namespace, owner.Name), client.PropagationPolicy(metav1.DeletePropagationBackground),
		client.Preconditions{UID: &owner.UID, ResourceVersion: new(s.object.GetResourceVersion())})
}

func (s *store[T]) Emit(event jobs.Event) {
	kind := corev1.EventTypeNormal
	if event.Warning {
		kind = corev1.EventTypeWarning
	}
	s.recorder.Eventf(s.object, nil, kind, event.Reason, "Reconcile", "%s", event.Message)
	if event.State != "" {
		s.report(Transition{Owner: s.job.Owner, State: event.State})
	}
}
