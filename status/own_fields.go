package status

import (
	"fmt"
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// Operators' condition types share their field names by convention, and no interface. So these functions go by those names.

var updateTimes = [...]string{"LastUpdateTime", "LastProbeTime"}

func checkShape[C any]() error {
	var condition C
	if fieldOf(&condition, "Type").Kind() != reflect.String || fieldOf(&condition, "Status").Kind() != reflect.String {
		return fmt.Errorf("%v is no condition: it must be a struct whose fields Type and Status are strings", reflect.TypeFor[C]())
	}
	for _, name := range append(updateTimes[:], "LastTransitionTime") {
		field := fieldOf(&condition, name)
		if field.IsValid() && field.Type() != reflect.TypeFor[metav1.Time]() && field.Type() != reflect.TypeFor[*metav1.Time]() {
			return fmt.Errorf("the field %s of %v must be a metav1.Time, or a pointer to one", name, reflect.TypeFor[C]())
		}
	}
	return nil
}

// fieldOf returns the zero Value if the condition has no such field.
func fieldOf[C any](condition *C, name string) reflect.Value {
	value := reflect.ValueOf(condition).Elem()
	if value.Kind() != reflect.Struct {
		return reflect.Value{}
	}
	declared, found := value.Type().FieldByName(name)
	if !found {
		return reflect.Value{}
	}
	field, _ := value.FieldByIndexErr(declared.Index) // one behind a nil pointer counts as missing
	return field
}

func plainOf[C any](condition *C) metav1.Condition {
	plain := metav1.Condition{
		Type:               textIn(fieldOf(condition, "Type")),
		Status:             metav1.ConditionStatus(textIn(fieldOf(condition, "Status"))),
		Reason:             textIn(fieldOf(condition, "Reason")),
		Message:            textIn(fieldOf(condition, "Message")),
		LastTransitionTime: timeIn(fieldOf(condition, "LastTransitionTime")),
	}
	if generation := fieldOf(condition, "ObservedGeneration"); generation.CanInt() {
		plain.ObservedGeneration = generation.Int()
	}
	return plain
}

func allPlain[C any](conditions []C) []metav1.Condition {
	all := make([]metav1.Condition, len(conditions))
	for i := range conditions {
		all[i] = plainOf(&conditions[i])
	}
	return all
}

func setPlain[C any](condition *C, plain metav1.Condition) {
	setText(fieldOf(condition, "Type"), plain.Type)
	setText(fieldOf(condition, "Status"), string(plain.Status))
	setText(fieldOf(condition, "Reason"), plain.Reason)
	setText(fieldOf(condition, "Message"), plain.Message)
	setTime(fieldOf(condition, "LastTransitionTime"), plain.LastTransitionTime)
	if generation := fieldOf(condition, "ObservedGeneration"); generation.CanInt() {
		generation.SetInt(plain.ObservedGeneration)
	}
}

func setUpdateTime[C any](condition *C, at metav1.Time) {
	for _, name := range updateTimes {
		setTime(fieldOf(condition, name), at)
	}
}

func copyUpdateTime[C any](to, from *C) {
	for _, name := range updateTimes {
		setTime(fieldOf(to, name), timeIn(fieldOf(from, name)))
	}
}

func textIn(field reflect.Value) string {
	if field.Kind() != reflect.String {
		return ""
	}
	return field.String()
}

func setText(field reflect.Value, text string) {
	if field.Kind() == reflect.String {
		field.SetString(text)
	}
}

func timeIn(field reflect.Value) metav1.Time {
	if field = reflect.Indirect(field); !field.IsValid() {
		return metav1.Time{}
	}
	at, _ := reflect.TypeAssert[metav1.Time](field)
	return at
}

// setTime never writes through a pointer, which the caller's list may share.
func setTime(field reflect.Value, at metav1.Time) {
	if !field.IsValid() || timeIn(field).Time.Equal(at.Time) {
		return
	}
	switch target := field.Addr().Interface().(type) {
	case *metav1.Time:
		*target = at
	case **metav1.Time:
		*target = ptr.To(at)
	}
}

// isStandard reports whether a type is metav1.Condition, embeds it or is defined as it, and so has its schema.
func isStandard[C any]() bool {
	own, standard := reflect.TypeFor[C](), reflect.TypeFor[metav1.Condition]()
	if own.Kind() != reflect.Struct {
		return false
	}
	embedded, found := own.FieldByName(standard.Name())
	return own.ConvertibleTo(standard) || (found && embedded.Type == standard)
}
