package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// asStored returns a job as the API server would store it, with no status and no null, or
// what the server would refuse it for.
func asStored(document []byte) ([]byte, error) {
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.UseNumber()
	var fields map[string]any
	if err := decoder.Decode(&fields); err != nil {
		return nil, err
	}
	delete(fields, "status")
	if err := prune(fields, nil); err != nil {
		return nil, err
	}
	if procs, _, _ := unstructured.NestedFieldNoCopy(fields, "spec", "nprocPerNode"); procs != nil && fields["kind"] == "PyTorchJob" {
		if _, quoted := procs.(string); !quoted {
			return nil, fmt.Errorf("spec.nprocPerNode: cannot read %v: it must be a string, so put it in quotes", procs)
		}
	}
	return json.Marshal(fields)
}

// prune drops the null fields of a JSON value, and refuses a fraction. No field of a job takes
// one: a built-in kind's quantities do, and a custom resource's do not.
func prune(value any, path *field.Path) error {
	switch value := value.(type) {
	case map[string]any:
		maps.DeleteFunc(value, func(_ string, part any) bool { return part == nil })
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if err := prune(value[key], path.Child(key)); err != nil {
				return err
			}
		}
	case []any:
		for i, item := range value {
			if err := prune(item, path.Index(i)); err != nil {
				return err
			}
		}
	case json.Number:
		if number, err := value.Float64(); err == nil && number != math.Trunc(number) {
			return fmt.Errorf("%s: cannot read %.40s: it must be a whole number, or if it is a quantity, be in quotes", path, value)
		}
	}
	return nil
}
