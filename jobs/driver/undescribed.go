package driver

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/jobkit/jobkit/internal/text"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

// stallUndescribed reports on a job of which no view can be had: its status cannot be decoded,
// or Describe panics on it. Nothing else can be done for such a job.
func (d *Driver[T]) stallUndescribed(ctx context.Context, packed *packedJob, reason string, cause error) error {
	raw, err := packed.unpack()
	if err != nil {
		return err
	}
	for _, path := range [][]string{{"spec", "managedBy"}, {"spec", "runPolicy", "managedBy"}} {
		if manager, _, _ := unstructured.NestedString(raw.Object, path...); manager != "" && manager != d.config.Name {
			return nil
		}
	}
	var patch struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
		Status   struct {
			Conditions []metav1.Condition `json:"conditions"`
		} `json:"status"`
	}
	if stored, err := json.Marshal(raw.Object["status"]); err == nil {
		_ = json.Unmarshal(stored, &patch.Status) // conditions that cannot be read are replaced
	}
	stored := status.Job{Conditions: patch.Status.Conditions, ObservedGeneration: raw.GetGeneration()}
	reported := stored.Enter(status.Stalled, reason, cause.Error(), time.Now())

	logFault(ctx, reason, cause)
	d.reportPass(Pass{Owner: jobs.OwnerOf(d.kind, raw), Before: stored, After: reported, Faults: []string{reason}})
	if raw.GetDeletionTimestamp() != nil || slices.Equal(stored.Conditions, reported.Conditions) {
		return nil
	}

	patch.Metadata.ResourceVersion = raw.GetResourceVersion()
	patch.Status.Conditions = reported.Conditions
	data, err := json.Marshal(patch)
	if err == nil {
		err = d.api.Status().Patch(ctx, stub(d.kind, raw.GetNamespace(), raw.GetName()), client.RawPatch(types.MergePatchType, data))
	}
	if err != nil {
		return fmt.Errorf("reporting that %s/%s cannot be described: %w", raw.GetNamespace(), raw.GetName(), err)
	}
	d.recorder.Eventf(raw, nil, corev1.EventTypeWarning, reason, "Reconcile", "%s", text.Clip(cause.Error(), 1024))
	return nil
}

func logFault(ctx context.Context, reason string, err error) {
	log.FromContext(ctx).Error(err, "the job has met a fault", "reason", reason)
}
