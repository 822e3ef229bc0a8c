package driver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/internal/guard"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

func (s *store[T]) Report(ctx context.Context, t jobs.Topology) {
	if s.config.Report == nil {
		return
	}
	err := guard.Do(func() {
		s.draft = s.config.Reported(s.object, t)
		s.unreported = s.config.Reported(s.object, jobs.Topology{Job: t.Job})
	})
	if err != nil {
		s.Fault(ctx, status.ReasonPluginFailed, fmt.Errorf("reporting on the job: %w", err))
	}
}

func (s *store[T]) HasOwnChanges() bool {
	if client.Object(s.draft) == client.Object(s.unreported) || reflect.DeepEqual(s.draft, s.unreported) {
		return false
	}
	changes, err := statusChanges(s.unreported, s.draft)
	return err == nil && changes != nil
}

func (s *store[T]) WriteStatus(ctx context.Context, next status.Job) (status.Job, error) {
	stored, err := s.writeStatus(ctx, s.decoded, s.draft, next)
	if apierrors.IsNotFound(err) && s.exists(ctx) {
		s.Emit(jobs.Event{Warning: true, Reason: status.ReasonRefused, Message: errNoSubresource.Error()})
		err = errNoSubresource
	}
	if err != nil {
		return status.Job{}, err
	}
	s.decoded = stored
	s.draft = stored.object
	s.unreported = stored.object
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
func (d *Driver[T]) writeStatus(ctx context.Context, version decoded[T], draft T, next status.Job) (decoded[T], error) {
	object := version.object
	updated := draft.DeepCopyObject().(T)
	d.config.SetStatus(updated, next)
	patch, err := lockedStatusPatch(object, updated)
	if err != nil {
		return version, err
	}

	var stored client.Object = d.config.empty()
	if len(version.mistakes) > 0 {
		stored = d.prototype() // the answer could not be decoded either
	}
	stored.SetNamespace(object.GetNamespace())
	stored.SetName(object.GetName())
	if err := d.manager.GetClient().Status().Patch(ctx, stored, patch); err != nil {
		return version, err
	}
	if raw, isRaw := stored.(*unstructured.Unstructured); isRaw {
		return d.config.salvage(raw)
	}
	stored.SetManagedFields(nil)
	return decoded[T]{object: stored.(T)}, nil
}

// statusChanges is the merge patch from one object's status to another's, or nil if they are the same.
func statusChanges(old, updated client.Object) (json.RawMessage, error) {
	var patch struct {
		Status json.RawMessage `json:"status"`
	}
	data, err := client.MergeFrom(old).Data(updated)
	if err == nil {
		err = json.Unmarshal(data, &patch)
	}
	return patch.Status, err
}

// lockedStatusPatch applies only to the old version, and leaves all but its status alone.
func lockedStatusPatch(old, updated client.Object) (client.Patch, error) {
	if old.GetResourceVersion() == "" {
		return nil, errors.New("the object has no resourceVersion: read it from the API server")
	}
	changes, err := statusChanges(old, updated)
	if err != nil {
		return nil, err
	}
	data, err := json.Marshal(struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
		Status   json.RawMessage   `json:"status,omitempty"`
	}{metav1.ObjectMeta{ResourceVersion: old.GetResourceVersion()}, changes})
	return client.RawPatch(types.MergePatchType, data), err
}
