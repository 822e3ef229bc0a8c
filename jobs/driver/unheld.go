package driver

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/internal/apiobject"
)

// checkedSpec is what one generation of a job was found to have that its Go type cannot hold.
type checkedSpec struct {
	uid        types.UID
	generation int64
	unheld     field.ErrorList
}

// unheldIn is for an object that the caller has decoded, and so has lost such fields already.
// It reads each generation once from the API server.
func (d *Driver[T]) unheldIn(ctx context.Context, object T) (field.ErrorList, error) {
	key := client.ObjectKeyFromObject(object)
	stored, _ := d.checked.Load(key)
	if checked, known := stored.(checkedSpec); known && checked.uid == object.GetUID() && checked.generation == object.GetGeneration() {
		return checked.unheld, nil
	}
	raw := d.prototype()
	if err := d.api.Get(ctx, key, raw); err != nil {
		return nil, client.IgnoreNotFound(fmt.Errorf("reading %s %s: %w", d.kind.Kind, key, err))
	}
	checked := checkedSpec{uid: raw.GetUID(), generation: raw.GetGeneration(), unheld: apiobject.UnheldFields(raw.Object, object)}
	d.checked.Store(key, checked)
	return checked.unheld, nil
}
