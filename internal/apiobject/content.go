package apiobject

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime"
)

// Hash leaves out what is unset, so that a new field in an upgraded Go type changes no hash.
func Hash(object runtime.Object) string {
	content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(object.DeepCopyObject()) // what cannot be encoded cannot be made either
	data, _ := json.Marshal(withoutUnset(content))
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// Same tries the strict comparison first, which is much faster and nearly always enough.
func Same(a, b runtime.Object) bool {
	return reflect.DeepEqual(a, b) || equality.Semantic.DeepEqual(a, b)
}

// OnlyRemoves reports whether an update would do nothing but unset fields.
func OnlyRemoves(old, updated runtime.Object) bool {
	before, beforeErr := runtime.DefaultUnstructuredConverter.ToUnstructured(old.DeepCopyObject())
	after, afterErr := runtime.DefaultUnstructuredConverter.ToUnstructured(updated.DeepCopyObject())
	return beforeErr == nil && afterErr == nil && isPartOf(after, before)
}

// isPartOf reports whether a JSON value sets nothing that another does not set alike.
func isPartOf(part, whole any) bool {
	switch part := part.(type) {
	case map[string]any:
		fields, _ := whole.(map[string]any)
		for key, value := range part {
			if !isPartOf(value, fields[key]) {
				return false
			}
		}
		return true
	case []any:
		items, _ := whole.([]any)
		return len(part) == 0 || slices.EqualFunc(part, items, isPartOf)
	}
	return part == nil || reflect.ValueOf(part).IsZero() || reflect.DeepEqual(part, whole)
}

// withoutUnset returns a JSON value without its null fields.
func withoutUnset(value any) any {
	switch value := value.(type) {
	case map[string]any:
		maps.DeleteFunc(value, func(_ string, field any) bool { return withoutUnset(field) == nil })
	case []any:
		for _, item := range value {
			withoutUnset(item)
		}
	}
	return value
}

// Convert gives an object the Go type of another.
func Convert[T runtime.Object](object, like T) (T, error) {
	if reflect.TypeOf(object) == reflect.TypeOf(like) {
		return object, nil
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return object, err
	}
	converted := like.DeepCopyObject().(T)
	if u, ok := runtime.Object(converted).(runtime.Unstructured); ok {
		u.SetUnstructuredContent(content)
		return converted, nil
	}
	return converted, runtime.DefaultUnstructuredConverter.FromUnstructured(content, converted)
}
