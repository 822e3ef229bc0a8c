package driver

import (
	"encoding/json"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/internal/apiobject"
)

// A decoded is one version of a job, in its Go type.
type decoded[T client.Object] struct {
	object T
	// mistakes name the fields that the CRD admits and the Go type does not. The object lacks them.
	mistakes field.ErrorList
}

// decode returns the typed form of a job, or of a later version of it. It must not be changed.
func (d *Driver[T]) decode(packed *packedJob) (decoded[T], error) {
	if version, known := d.latest.atLeast(packed); known {
		return version, nil
	}
	object := d.config.empty()
	if whole, _ := apiobject.DecodeLeniently(packed.content, object); whole { // salvage meets any error again
		return decoded[T]{object: object}, nil
	}
	raw, err := packed.unpack()
	if err != nil {
		return decoded[T]{}, err
	}
	return d.config.salvage(raw)
}

// salvage decodes a job without the fields of its spec that cannot be decoded, so that it can
// still be suspended and pass its deadline. A status that cannot be decoded is an error.
func (c Config[T]) salvage(raw *unstructured.Unstructured) (decoded[T], error) {
	unheld := apiobject.UnheldFields(raw.Object, c.Empty)
	object, err := c.unmarshal(raw.Object)
	if err == nil {
		return decoded[T]{object: object, mistakes: unheld}, nil
	}
	content := maps.Clone(raw.Object)
	var mistakes field.ErrorList
	content["spec"], mistakes = prune(content["spec"], field.NewPath("spec"), func(spec any) error {
		_, err := c.unmarshal(map[string]any{"spec": spec})
		return err
	})
	object, err = c.unmarshal(content)
	return decoded[T]{object: object, mistakes: append(mistakes, unheld...)}, err
}

func (c Config[T]) unmarshal(content map[string]any) (T, error) {
	object := c.empty()
	data, err := json.Marshal(content)
	if err == nil {
		_, err = apiobject.DecodeLeniently(data, object)
	}
	object.SetManagedFields(nil)
	return object, err
}

// prune returns a JSON value without the parts that fail a check, and names those parts. The
// check is given the value with all but one of its parts left out.
func prune(value any, path *field.Path, check func(any) error) (any, field.ErrorList) {
	err := check(value)
	if err == nil {
		return value, nil
	}
	var mistakes field.ErrorList
	switch value := value.(type) {
	case map[string]any:
		if check(map[string]any{}) != nil {
			break
		}
		kept := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			part, found := prune(value[key], path.Child(key), func(part any) error { return check(map[string]any{key: part}) })
			mistakes = append(mistakes, found...)
			if part != nil {
				kept[key] = part
			}
		}
		return kept, mistakes
	case []any:
		if check([]any{}) != nil {
			break
		}
		var kept []any
		for i, item := range value {
			part, found := prune(item, path.Index(i), func(part any) error { return check([]any{part}) })
			mistakes = append(mistakes, found...)
			if part != nil {
				kept = append(kept, part)
			}
		}
		return kept, mistakes
	}
	return nil, field.ErrorList{field.Invalid(path, value, "cannot be decoded: "+err.Error())}
}
