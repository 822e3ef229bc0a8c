package apiobject

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// UnheldFields names each field of an object's content that stands in one of Kubernetes' own types, such as a
// pod template, and that this build's version of the type lacks. Decoding would drop it, and pods would run without it.
// The object gives only the Go type. Its status is not looked at, nor is a field that only the CRD's own types lack.
func UnheldFields(content map[string]any, object runtime.Object) field.ErrorList {
	var errs field.ErrorList
	known := fieldsOf(reflect.TypeOf(object))
	for _, key := range slices.Sorted(maps.Keys(content)) {
		if goType := known[key]; goType != nil && key != "status" {
			errs = append(errs, unheldIn(content[key], goType, field.NewPath(key))...)
		}
	}
	return errs
}

func unheldIn(value any, goType reflect.Type, path *field.Path) (errs field.ErrorList) {
	goType = pointee(goType)
	if reflect.PointerTo(goType).Implements(reflect.TypeFor[json.Unmarshaler]()) {
		return nil
	}
	items, _ := value.([]any)
	members, _ := value.(map[string]any)
	switch goType.Kind() {
	case reflect.Slice:
		for i, item := range items {
			errs = append(errs, unheldIn(item, goType.Elem(), path.Index(i))...)
		}
	case reflect.Map:
		for _, key := range slices.Sorted(maps.Keys(members)) {
			errs = append(errs, unheldIn(members[key], goType.Elem(), path.Key(key))...)
		}
	case reflect.Struct:
		errs = unheldInStruct(members, goType, path)
	}
	return errs
}

func unheldInStruct(members map[string]any, goType reflect.Type, path *field.Path) (errs field.ErrorList) {
	known := fieldsOf(goType)
	for _, key := range slices.Sorted(maps.Keys(members)) {
		if known[key] != nil {
			errs = append(errs, unheldIn(members[key], known[key], path.Child(key))...)
		} else if members[key] != nil && isOfKubernetes(goType) {
			errs = append(errs, field.Forbidden(path.Child(key),
				"the operator's build of k8s.io/api has no such field: remove it, or use an operator that is built with a newer one"))
		}
	}
	return errs
}

// isOfKubernetes reports whether a struct is from k8s.io/api, or has the fields of one that is.
func isOfKubernetes(goType reflect.Type) bool {
	return strings.HasPrefix(goType.PkgPath(), "k8s.io/api/") || slices.ContainsFunc(reflect.VisibleFields(goType), func(f reflect.StructField) bool {
		return isInlined(f) && strings.HasPrefix(pointee(f.Type).PkgPath(), "k8s.io/api/")
	})
}

// fieldsOf gives the type of each of a struct's fields, by its name in JSON.
func fieldsOf(goType reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	if goType = pointee(goType); goType.Kind() != reflect.Struct {
		return fields
	}
	for i := range goType.NumField() {
		if f := goType.Field(i); isInlined(f) {
			maps.Copy(fields, fieldsOf(f.Type))
		} else {
			fields[cmp.Or(nameInJSON(f), f.Name)] = f.Type
		}
	}
	return fields
}

func isInlined(f reflect.StructField) bool { return f.Anonymous && nameInJSON(f) == "" }

func nameInJSON(f reflect.StructField) string {
	name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
	return name
}

func pointee(goType reflect.Type) reflect.Type {
	if goType.Kind() == reflect.Pointer {
		return goType.Elem()
	}
	return goType
}
