// Package kinds is the form in which status names an API kind, such as "batch/v1/Job".
package kinds

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Format is the kind's apiVersion, a slash and its name.
func Format(kind schema.GroupVersionKind) string {
	return kind.GroupVersion().String() + "/" + kind.Kind
}

// Parse undoes Format.
func Parse(text string) (schema.GroupVersionKind, bool) {
	slash := strings.LastIndexByte(text, '/')
	if slash < 0 {
		return schema.GroupVersionKind{}, false
	}
	kind := schema.FromAPIVersionAndKind(text[:slash], text[slash+1:])
	return kind, kind.Version != "" && kind.Kind != ""
}
