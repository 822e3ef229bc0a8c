package jobs

import (
	"cmp"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/jobkit/jobkit/internal/text"
	"github.com/jobkit/jobkit/status"
)

// maxMemory bounds what the plugins remember, which every status write carries.
const maxMemory = 16 << 10

// ownStates are the types of condition that Decide keeps.
var ownStates = []status.State{status.Created, status.Running, status.Restarting, status.Suspended, status.Succeeded, status.Failed, status.Reconciling, status.Stalled}

// withPluginStatus returns the status with the plugins' memory and conditions.
func withPluginStatus(s status.Job, wirings []Wiring, now time.Time) (status.Job, error) {
	size := 0
	for _, wiring := range wirings {
		if len(wiring.Memory) > 0 {
			s.Memory = labels.Merge(s.Memory, wiring.Memory)
		}
		for _, condition := range wiring.Conditions {
			if err := checkCondition(condition); err != nil {
				return s, err
			}
			s.Conditions = withCondition(s, condition, now)
		}
	}
	memory := make(map[string]string, len(s.Memory))
	for key, value := range s.Memory {
		if !utf8.ValidString(key + value) {
			return s, fmt.Errorf("a plugin's Memory must be text, and %q is not: encode it", key)
		}
		if value != "" {
			memory[key] = value
			size += len(key) + len(value)
		}
	}
	if size > maxMemory {
		return s, fmt.Errorf("the plugins' Memory takes %d bytes, and may take %d", size, maxMemory)
	}
	s.Memory = nil
	if len(memory) > 0 {
		s.Memory = memory
	}
	return s, nil
}

func checkCondition(condition metav1.Condition) error {
	statuses := []metav1.ConditionStatus{"", metav1.ConditionTrue, metav1.ConditionFalse, metav1.ConditionUnknown}
	switch {
	case slices.Contains(ownStates, status.State(condition.Type)):
		return fmt.Errorf("a plugin may not set the condition %s: return a Wait or a Problem, or use a Monitor", condition.Type)
	case len(validation.IsQualifiedName(condition.Type)) > 0:
		return fmt.Errorf("a plugin's condition has the type %q, which must be a name such as Checkpointed", condition.Type)
	case !slices.Contains(statuses, condition.Status):
		return fmt.Errorf("a plugin's condition %s has the status %q, which must be True, False or Unknown", condition.Type, condition.Status)
	}
	return nil
}

// withCondition puts a new condition first, so that the job's state stays last.
func withCondition(s status.Job, condition metav1.Condition, now time.Time) []metav1.Condition {
	conditions := slices.Clone(s.Conditions)
	if condition.Status == "" {
		meta.RemoveStatusCondition(&conditions, condition.Type)
		return conditions
	}
	condition.Reason = text.Reason(cmp.Or(condition.Reason, condition.Type))
	condition.Message = text.Clip(condition.Message, maxEventMessage)
	condition.ObservedGeneration = s.ObservedGeneration
	condition.LastTransitionTime = wholeSeconds(now)
	if meta.FindStatusCondition(conditions, condition.Type) == nil {
		return slices.Insert(conditions, 0, condition)
	}
	meta.SetStatusCondition(&conditions, condition)
	return conditions
}
