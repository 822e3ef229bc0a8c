package driver

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	kjson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/status"
)

// latest has the newest version of each job that was decoded or written. It spares
// a decoding on most passes, and a conflict while the cache is behind our own write.
type latest[T client.Object] struct{ jobs sync.Map }

func (l *latest[T]) get(key types.NamespacedName) (object T, known bool) {
	stored, _ := l.jobs.Load(key)
	object, known = stored.(T)
	return object, known
}

func (l *latest[T]) put(object T) { l.jobs.Store(client.ObjectKeyFromObject(object), object) }

func (l *latest[T]) remove(key types.NamespacedName) (object T, known bool) {
	stored, _ := l.jobs.LoadAndDelete(key)
	object, known = stored.(T)
	return object, known
}

// succeeds reports whether an object has taken the name of another.
func (l *latest[T]) succeeds(object T) bool {
	known, ok := l.get(client.ObjectKeyFromObject(object))
	return ok && known.GetUID() != object.GetUID()
}

// longExponent finds numbers such as 1e-99999999, which take minutes to read as a
// quantity. Spoiled, they fail to decode only where a quantity is expected.
var longExponent = regexp.MustCompile(`("\s*[+-]?[0-9.]*[eE][+-]?)[0-9]{4,}`)

// decode returns the typed form of a job, or of a later version of it. It must not be changed.
func (d *Driver[T]) decode(raw *unstructured.Unstructured) (T, error) {
	if known, ok := d.latest.get(client.ObjectKeyFromObject(raw)); ok && known.GetUID() == raw.GetUID() {
		if order, err := resourceversion.CompareResourceVersion(known.GetResourceVersion(), raw.GetResourceVersion()); err == nil && order >= 0 {
			return known, nil
		}
	}
	object := empty[T]()
	data, err := raw.MarshalJSON()
	if err == nil && longExponent.Match(data) {
		err = kjson.Unmarshal(longExponent.ReplaceAll(data, []byte("$1!")), empty[T]())
	}
	if err == nil {
		err = kjson.Unmarshal(data, object)
	}
	object.SetManagedFields(nil)
	return object, err
}

// reportUndecodable stalls a job that its CRD's schema admits and its Go type does not.
func (d *Driver[T]) reportUndecodable(ctx context.Context, raw *unstructured.Unstructured, cause error) error {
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
	reported := stored.Enter(status.Stalled, status.ReasonInvalidSpec, "the job cannot be decoded: "+cause.Error(), time.Now())
	if raw.GetDeletionTimestamp() != nil || slices.Equal(stored.Conditions, reported.Conditions) {
		return nil
	}
	patch.Metadata.ResourceVersion, patch.Status.Conditions = raw.GetResourceVersion(), reported.Conditions
	data, err := json.Marshal(patch)
	if err == nil {
		err = d.api.Status().Patch(ctx, stub(d.kind, raw.GetNamespace(), raw.GetName()), client.RawPatch(types.MergePatchType, data))
	}
	if err != nil {
		return fmt.Errorf("reporting that %s/%s cannot be decoded: %w", raw.GetNamespace(), raw.GetName(), err)
	}
	return nil
}
