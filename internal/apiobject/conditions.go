package apiobject

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"
)

// conditionList is the part of a custom resource's status that these functions know.
type conditionList struct {
	Conditions []metav1.Condition `json:"conditions"`
}

func conditionsOf(object *unstructured.Unstructured) conditionList {
	var list conditionList
	if status, isObject := object.Object["status"].(map[string]any); isObject {
		_ = runtime.DefaultUnstructuredConverter.FromUnstructured(status, &list) // conditions of another shape count as none
	}
	return list
}

// Condition returns one of the conditions in an object's status, or the zero value.
func Condition(object *unstructured.Unstructured, kind string) metav1.Condition {
	return ptr.Deref(meta.FindStatusCondition(conditionsOf(object).Conditions, kind), metav1.Condition{})
}

// WithCondition returns a copy of an object that has a condition in its status.
func WithCondition(object *unstructured.Unstructured, condition metav1.Condition) *unstructured.Unstructured {
	list := conditionsOf(object)
	meta.SetStatusCondition(&list.Conditions, condition)
	content, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(&list) // it has only plain fields
	object = object.DeepCopy()
	_ = unstructured.SetNestedField(object.Object, content["conditions"], "status", "conditions") // a status is an object
	return object
}
