package driver

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/jobkit/jobkit/internal/text"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

// addFinalizer adds the Config's finalizer before the job has anything to clean up. It
// reports whether the job has changed.
func (s *store[T]) addFinalizer(ctx context.Context) (changed bool, err error) {
	if s.config.Finalize == nil || !s.job.Managed() || slices.Contains(s.object.GetFinalizers(), s.config.Name) {
		return false, nil
	}
	err = s.setFinalizers(ctx, append(slices.Clip(s.object.GetFinalizers()), s.config.Name))
	if apierrors.IsForbidden(err) {
		// The job must not start without it, and can still be stopped.
		s.job.Unresolved = fmt.Errorf("adding the finalizer %s: %w", s.config.Name, err)
		return false, nil
	}
	return true, err
}

// finalize lets a job go that is being deleted, once the Config has cleaned up after it.
func (s *store[T]) finalize(ctx context.Context) (reconcile.Result, error) {
	defer s.reportPass()
	name := s.config.Name
	if s.config.Finalize == nil || !slices.Contains(s.object.GetFinalizers(), name) {
		return reconcile.Result{}, nil
	}
	err := s.config.Finalized(ctx, s.object.DeepCopyObject().(T))
	if err == nil {
		err = s.setFinalizers(ctx, slices.DeleteFunc(slices.Clone(s.object.GetFinalizers()), func(other string) bool { return other == name }))
	}
	if err != nil {
		err = fmt.Errorf("finalizing the job: %w", err)
		s.pass.Faults = append(s.pass.Faults, status.ReasonPluginFailed)
		s.Emit(jobs.Event{Warning: true, Reason: "FinalizeFailed", Message: text.Clip(err.Error(), 1024)})
	}
	return reconcile.Result{}, err
}

// setFinalizers takes a job that has changed or gone for no error, since that brings another pass.
func (s *store[T]) setFinalizers(ctx context.Context, finalizers []string) error {
	old := stub(s.kind, s.object.GetNamespace(), s.object.GetName())
	old.ResourceVersion = s.object.GetResourceVersion()
	old.Finalizers = s.object.GetFinalizers()
	updated := old.DeepCopy()
	updated.Finalizers = finalizers
	err := s.api.update(ctx, jobs.Update{Old: old, New: updated})
	if apierrors.IsConflict(err) {
		return nil
	}
	return client.IgnoreNotFound(err)
}
