package driver

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/jobkit/jobkit/internal/apiobject"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/policy"
)

// A store is the engine's way to the API server, for one pass over one job.
type store[T client.Object] struct {
	*Driver[T]
	// decoded is the version that the pass read, or has since written.
	decoded[T]
	// draft is that version with any changes to status fields of the caller's own.
	draft T
	// unreported is the draft without those changes.
	unreported T
	job        jobs.Job
	// fault is why the job could not be described, or nil.
	fault error
	pass  Pass
}

func (s *store[T]) reportPass() {
	if !s.job.Managed() {
		s.pass = Pass{Owner: s.job.Owner, Faults: s.pass.Faults, Released: true}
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
		if apiobject.HasLabels(orphan, s.job.Selector()) && !slices.ContainsFunc(objects[:len(owned)], sameName) {
			objects = append(objects, orphan)
		}
	}
	return objects, errors.Join(ownedErr, orphansErr)
}

func (s *store[T]) Names(ctx context.Context, kind schema.GroupVersionKind) (sets.Set[string], error) {
	names := sets.New[string]()
	err := s.api.eachPage(ctx, metadataList(kind), func(object jobs.Object) { names.Insert(object.GetName()) }, client.InNamespace(s.job.Owner.Namespace))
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

func (s *store[T]) Read(ctx context.Context, ref jobs.Ref, live bool) (jobs.Object, error) {
	key := readKey{ref.Kind, types.NamespacedName{Namespace: s.job.Owner.Namespace, Name: ref.Name}}
	return s.reads.get(ctx, client.ObjectKeyFromObject(s.object), key, live)
}

func (s *store[T]) Priorities(ctx context.Context) (map[string]int32, error) {
	return s.api.priorityClasses(ctx)
}

// PodEvents finds none for an operator that may not list events, as under an earlier release's RBAC.
func (s *store[T]) PodEvents(ctx context.Context) ([]corev1.Event, error) {
	var events []corev1.Event
	for _, selector := range []client.MatchingFields{{"type": corev1.EventTypeWarning}, {"reason": "Killing"}} {
		selector["involvedObject.kind"] = "Pod"
		found, err := s.api.events(ctx, s.job.Owner, selector)
		if apierrors.IsForbidden(err) {
			log.FromContext(ctx).Info("pods are judged without their events", "cause", err.Error())
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		events = append(events, found...)
	}
	return events, nil
}

func (s *store[T]) PodsOf(ctx context.Context, job *batchv1.Job, live bool) ([]*corev1.Pod, error) {
	if !live {
		cache, err := s.watches.store(ctx, podKind, sharedSelector(s.job))
		if err != nil {
			return nil, err
		}
		owned, err := cache.ByIndex(ownerIndex, ownerKey(job.Namespace, job.UID))
		return itemsAs[*corev1.Pod](owned), err
	}
	var list corev1.PodList
	err := s.api.List(ctx, &list, client.InNamespace(job.Namespace), client.MatchingLabels{batchv1.ControllerUidLabel: string(job.UID)}, client.Limit(pageSize))
	var pods []*corev1.Pod
	for i := range list.Items {
		if pod := &list.Items[i]; metav1.IsControlledBy(pod, job) {
			pods = append(pods, tidy(pod, podKind).(*corev1.Pod))
		}
	}
	return pods, err
}

func (s *store[T]) TerminatingPods(ctx context.Context) (terminating []*corev1.Pod, err error) {
	take := func(object jobs.Object) {
		if pod := object.(*corev1.Pod); pod.DeletionTimestamp != nil {
			kept := &corev1.Pod{ObjectMeta: pod.ObjectMeta, Spec: corev1.PodSpec{NodeName: pod.Spec.NodeName}}
			terminating = append(terminating, tidy(kept, podKind).(*corev1.Pod))
		}
	}
	err = s.api.eachPage(ctx, &corev1.PodList{}, take, client.InNamespace(s.job.Owner.Namespace), client.MatchingLabels(s.job.Selector()))
	return terminating, err
}

func (s *store[T]) Warnings(ctx context.Context, object jobs.Object) ([]corev1.Event, error) {
	about := client.MatchingFields{"involvedObject.uid": string(object.GetUID()), "type": corev1.EventTypeWarning}
	return s.api.events(ctx, s.job.Owner, about)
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
		opts.GracePeriodSeconds = ptr.To[int64](0)
	}
	return s.api.Delete(ctx, stub(deletion.Kind, s.job.Owner.Namespace, deletion.Name), opts)
}

func (s *store[T]) DeleteJob(ctx context.Context) error {
	owner := s.job.Owner
	return s.api.Delete(ctx, stub(s.kind, owner.Namespace, owner.Name),
		client.PropagationPolicy(cmp.Or(s.job.ChildKind().Propagation, metav1.DeletePropagationBackground)),
		client.Preconditions{UID: &owner.UID, ResourceVersion: ptr.To(s.object.GetResourceVersion())})
}
