package apiobject

import (
	"encoding/json"
	"reflect"

	"k8s.io/apimachinery/pkg/runtime"
)

// CopyInto gives an object a copy of another's content. Either may be unstructured.
// A field of a template that the Go type cannot hold is an error.
func CopyInto(into, from runtime.Object) error {
	from = from.DeepCopyObject()
	if reflect.TypeOf(into) == reflect.TypeOf(from) {
		reflect.ValueOf(into).Elem().Set(reflect.ValueOf(from).Elem())
		return nil
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(from)
	if err != nil {
		return err
	}
	if u, ok := into.(runtime.Unstructured); ok {
		u.SetUnstructuredContent(content)
		return nil
	}
	data, err := json.Marshal(content)
	if err != nil {
		return err
	}
	if whole, err := DecodeLeniently(data, into); whole || err != nil {
		return err
	}
	return UnheldFields(content, into).ToAggregate()
}
