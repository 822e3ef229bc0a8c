package driver

import (
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/internal/decode"
)

// A decoded is one version of a job, in its Go type.
type decoded[T client.Object] struct {
	object T
	// mistakes name the fields that the CRD admits and the Go type does not. The object lacks them.
	mistakes field.ErrorList
}

// latest has the newest version of each job that was decoded or written. It spares
// a decoding on most passes, and a conflict while the cache is behind our own write.
type latest[T client.Object] struct{ jobs sync.Map }

func (l *latest[T]) get(key types.NamespacedName) (version decoded[T], known bool) {
	stored, _ := l.jobs.Load(key)
	version, known = stored.(decoded[T])
	return version, known
}

func (l *latest[T]) put(version decoded[T]) {
	l.jobs.Store(client.ObjectKeyFromObject(version.object), version)
}

func (l *latest[T]) remove(key types.NamespacedName) (version decoded[T], known bool) {
	stored, _ := l.jobs.LoadAndDelete(key)
	version, known = stored.(decoded[T])
	return version, known
}

// succeeds reports whether an object has taken the name of another.
func (l *latest[T]) succeeds(object T) bool {
	known, ok := l.get(client.ObjectKeyFromObject(object))
	return ok && known.object.GetUID() != object.GetUID()
}

// atLeast returns the known version of an object, unless that is older than the given one.
func (l *latest[T]) atLeast(object client.Object) (version decoded[T], known bool) {
	version, known = l.get(client.ObjectKeyFromObject(object))
	return version, known && version.object.GetUID() == object.GetUID() && isAtLeast(version.object.GetResourceVersion(), object.GetResourceVersion())
}

// putName keeps only enough of a job to tell of its deletion.
func (l *latest[T]) putName(job client.Object) {
	object := empty[T]()
	object.SetNamespace(job.GetNamespace())
	object.SetName(job.GetName())
	object.SetUID(job.GetUID())
	object.SetGeneration(job.GetGeneration())
	object.SetCreationTimestamp(job.GetCreationTimestamp())
	l.put(decoded[T]{object: object})
}

// decode returns the typed form of a job, or of a later version of it. It must not be changed.
func (d *Driver[T]) decode(packed *packedJob) (decoded[T], error) {
	if version, known := d.latest.atLeast(packed); known {
		return version, nil
	}
	object := empty[T]()
	if decode.Leniently(packed.content, object) == nil {
		return decoded[T]{object: object}, nil
	}
	raw, err := packed.unpack()
	if err != nil {
		return decoded[T]{}, err
	}
	return salvage[T](raw)
}

// salvage decodes a job without the fields of its spec that cannot be decoded, so that it can
// still be suspended and pass its deadline. A status that cannot be decoded is an error.
func salvage[T client.Object](raw *unstructured.Unstructured) (decoded[T], error) {
	object, err := unmarshal[T](raw.Object)
	if err == nil {
		return decoded[T]{object: object}, nil
	}
	content := maps.Clone(raw.Object)
	var mistakes field.ErrorList
	content["spec"], mistakes = prune(content["spec"], field.NewPath("spec"), func(spec any) error {
		_, err := unmarshal[T](map[string]any{"spec": spec})
		return err
	})
	object, err = unmarshal[T](content)
	return decoded[T]{object: object, mistakes: mistakes}, err
}

func unmarshal[T client.Object](content map[string]any) (T, error) {
	object := empty[T]()
	data, err := json.Marshal(content)
	if err == nil {
		err = decode.Leniently(data, object)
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
