package jobstest

import (
	"context"
	"errors"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/apiobject"
	"github.com/jobkit/jobkit/internal/engine"
	"github.com/jobkit/jobkit/internal/guard"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/jobs/supervisor"
	"github.com/jobkit/jobkit/status"
)

// A store is the API server, as one pass over one version of a job calls it.
type store struct {
	*Cluster
	run  *Run
	seen *version
	// draft is the user's object with the next status and what its Config has reported, or nil. Unreported has only that status.
	draft, unreported jobs.Object
}

var _ engine.Store = (*store)(nil)

func resourceOf(kind schema.GroupVersionKind) schema.GroupResource {
	return schema.GroupResource{Group: kind.Group, Resource: kind.Kind}
}

func conflict(ref jobs.Ref) error {
	return apierrors.NewConflict(resourceOf(ref.Kind), ref.Name, errors.New("the object has changed"))
}

func notFound(ref jobs.Ref) error { return apierrors.NewNotFound(resourceOf(ref.Kind), ref.Name) }

// call is one round trip, at which a fault may strike.
func (c *Cluster) call(do func() error) error {
	if c.chaos != nil {
		return c.chaos.call(do)
	}
	return do()
}

func (s *store) find(ref jobs.Ref) *record { return s.objects[key{s.run.job.Owner.Namespace, ref}] }

func (s *store) List(_ context.Context, kind schema.GroupVersionKind, live bool) (objects []jobs.Object, err error) {
	if err := s.run.refusal(verbList, jobs.Ref{Kind: kind}); err != nil {
		return nil, err
	}
	owner := s.run.job.Owner
	if s.chaos != nil && !live {
		objects = s.chaos.cached(kind)
	} else if err := s.call(func() error { return nil }); err != nil {
		return nil, err
	} else {
		for ref, r := range s.run.records {
			if ref.Kind == kind && !r.unlabelled {
				objects = append(objects, r.object)
			}
		}
	}
	return slices.DeleteFunc(objects, func(o jobs.Object) bool {
		return !owner.Controls(o) && (o.GetNamespace() != owner.Namespace || !apiobject.Adoptable(o, s.run.job.Selector()))
	}), nil
}

func (s *store) Names(_ context.Context, kind schema.GroupVersionKind) (sets.Set[string], error) {
	names := sets.New[string]()
	if err := s.run.refusal(verbList, jobs.Ref{Kind: kind}); err != nil {
		return names, err
	}
	return names, s.call(func() error {
		for k := range s.objects {
			if k.Kind == kind && k.namespace == s.run.job.Owner.Namespace {
				names.Insert(k.Name)
			}
		}
		return nil
	})
}

func (s *store) Get(_ context.Context, ref jobs.Ref) (object jobs.Object, err error) {
	err = s.call(func() error {
		if ref.Kind.Kind == "Node" && s.liveNode(ref.Name) != nil {
			object = s.liveNode(ref.Name)
		} else if r := s.find(ref); r != nil {
			object = r.object
		} else {
			return notFound(ref)
		}
		return nil
	})
	return object, err
}

func (s *store) Read(_ context.Context, ref jobs.Ref, _ bool) (jobs.Object, error) {
	if err := s.run.refusal(verbList, ref); err != nil {
		return nil, err
	}
	if ref.Kind.Kind == "Node" {
		if node := s.node(ref.Name); node != nil {
			return node, nil
		}
		return nil, notFound(ref)
	}
	r := s.findOther(s.run.job.Owner.Namespace, ref.Kind.Kind, ref.Name)
	if r == nil {
		return nil, notFound(ref)
	}
	object := r.object.DeepCopyObject().(jobs.Object)
	object.GetObjectKind().SetGroupVersionKind(ref.Kind)
	return object, nil
}

func (s *store) Priorities(context.Context) (map[string]int32, error) { return s.opts.Priorities, nil }

func (s *store) PodEvents(context.Context) ([]corev1.Event, error) { return nil, nil }

func (s *store) Warnings(context.Context, jobs.Object) ([]corev1.Event, error) { return nil, nil }

func (s *store) Entered(status.State) {}

func (s *store) Counted([]policy.Incident) {}

// Fault fails a Stress run on a panic that it did not cause itself.
func (s *store) Fault(_ context.Context, _ string, err error) {
	var panicked *guard.Panic
	if s.stressed && errors.As(err, &panicked) && panicked.Value != errInjected.Error() {
		s.violate("%w", err)
	}
}

// lock fails unless the version that the pass has is the stored one.
func (s *store) lock() error {
	switch ref := (jobs.Ref{Kind: s.run.job.Owner.Kind, Name: s.run.job.Owner.Name}); {
	case s.run.gone:
		return notFound(ref)
	case s.seen != s.run.version:
		return conflict(ref)
	}
	return nil
}

func (s *store) Report(_ context.Context, t jobs.Topology) {
	if b := s.run.binding; b != nil {
		err := guard.Do(func() {
			s.draft = b.reported(s.seen.object, t)
			s.unreported = b.reported(s.seen.object, jobs.Topology{Job: t.Job})
		})
		if err != nil {
			s.violate("the Config's SetStatus or Report failed: %w", err)
		}
	}
}

func (s *store) HasOwnChanges() bool {
	return s.draft != nil && !equality.Semantic.DeepEqual(s.draft, s.unreported)
}

func (s *store) WriteStatus(_ context.Context, next status.Job) (status.Job, error) {
	return next, s.call(func() error {
		if err := s.lock(); err != nil {
			return err
		}
		s.writes++
		if !equality.Semantic.DeepEqual(s.run.job.Status, next) || s.HasOwnChanges() {
			s.checkStatus(s.run, next)
			s.noteStatus(s.run, next)
			s.run.store(next, s.draft)
			s.draft = nil
			s.seen = s.run.version
		}
		return nil
	})
}

func (s *store) Create(_ context.Context, object jobs.Object) error {
	return s.call(func() error {
		s.writes++
		k, job := keyOf(object), s.run.job
		if err := s.run.refusal(verbCreate, k.Ref); err != nil {
			return err
		}
		if s.objects[k] != nil {
			return apierrors.NewAlreadyExists(resourceOf(k.Kind), k.Name)
		}
		object = shallowCopy(object)
		object.SetUID(s.newUID())
		object.SetGeneration(1)
		object.SetCreationTimestamp(wholeSeconds(s.clock.now))
		r := &record{run: s.run, object: object}
		if job.HasChildKind(k.Kind) && s.run.drafts[k.Name] != nil {
			child := job.ReadChild(object)
			r.pod, r.restarts = ptr.To(*s.run.drafts[k.Name]), job.Status.Restarts
			r.pod.Status.Phase = corev1.PodPending
			r.Replica = jobs.Replica{Role: child.Role, Index: child.Index, Attempt: child.Attempt}
			r.position = slices.IndexFunc(job.Roles, func(role jobs.Role) bool { return role.Name == child.Role })
		}
		s.checkCreate(s.run, r)
		s.noteObject(s.run, "created", r)
		s.put(r, object)
		return nil
	})
}

func (s *store) Update(_ context.Context, update jobs.Update) error {
	return s.call(func() error {
		s.writes++
		ref := keyOf(update.Old).Ref
		if err := s.run.refusal(verbUpdate, ref); err != nil {
			return err
		}
		r := s.find(ref)
		if job := s.batchJobOf(ref); r == nil && job != nil {
			s.updatePodOf(job, update.New.(*corev1.Pod))
			return nil
		} else if r == nil {
			return notFound(ref)
		} else if r.object.GetResourceVersion() != update.Old.GetResourceVersion() {
			return conflict(ref)
		}
		if r.run == nil && metav1.GetControllerOfNoCopy(r.object) == nil && apiobject.HasLabels(update.New, s.run.selector) {
			r.run = s.run // a retained object that was there already
		}
		s.checkOwner(s.run, r)
		if s.relabels(r, update) {
			return nil
		}
		if job, isBatch := update.New.(*batchv1.Job); isBatch && r.pod != nil {
			return s.updateBatch(r, job, update.Status)
		}
		if pod, isPod := update.New.(*corev1.Pod); isPod && r.pod != nil && isHalted(pod) && !isHalted(r.pod) {
			s.halt(r, pod, pod)
			return nil
		}
		s.noteObject(s.run, "updated", r)
		s.put(r, shallowCopy(update.New))
		return nil
	})
}

// relabels carries out an update if it gives a supervised child a new attempt.
func (s *store) relabels(r *record, update jobs.Update) bool {
	if r.pod == nil || !supervisor.IsWrapped(&r.pod.Spec) {
		return false
	}
	job := s.run.job
	attempt := job.ReadChild(update.New).Attempt
	if attempt <= r.Attempt {
		return false
	}

	r.Attempt = attempt
	r.restarts = job.Status.Restarts
	r.relabelled = true
	r.fault = nil
	s.checkCreate(s.run, r)
	s.noteObject(s.run, "restarted in place", r)
	s.put(r, shallowCopy(update.New))
	return true
}

func (s *store) Delete(_ context.Context, deletion jobs.Deletion) error {
	return s.call(func() error {
		s.writes++
		if err := s.run.refusal(verbDelete, deletion.Ref); err != nil {
			return err
		}
		r := s.find(deletion.Ref)
		if r == nil {
			if job := s.batchJobOf(deletion.Ref); job != nil && deletion.Force {
				s.noteObject(s.run, "force-deleted the pods of", job)
				s.remove(job)
				return nil
			}
			return notFound(deletion.Ref)
		} else if deletion.UID != "" && deletion.UID != r.object.GetUID() {
			return conflict(deletion.Ref)
		}
		s.checkDelete(s.run, r)
		if deletion.Force {
			s.noteObject(s.run, "force-deleted", r)
			s.remove(r)
			return nil
		}
		s.noteObject(s.run, "deleted", r)
		s.delete(r)
		return nil
	})
}

func (s *store) DeleteJob(context.Context) error {
	return s.call(func() error {
		if err := s.lock(); err != nil {
			return err
		}
		s.writes++
		s.note(s.run, "deleted the job, as its TTL has passed")
		return s.run.withdraw()
	})
}

func (s *store) Emit(event jobs.Event) {
	s.run.events = append(s.run.events, event)
	if event.State == "" && event.Warning && event.Reason != s.run.job.Status.Condition(status.Stalled).Reason {
		s.note(s.run, "warning: "+event.Message)
	}
}
