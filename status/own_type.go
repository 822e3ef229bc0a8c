package status

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobkit/jobkit/internal/text"
)

// Conditions is a [Machine] for a list of conditions of your own Go type C, whose field Type is a T. The zero value has Kubeflow's states.
//
// C is a struct with the fields Type and Status, each of some string type. Those of these fields that it has are kept too:
// Reason, Message, ObservedGeneration, LastTransitionTime, and LastUpdateTime or LastProbeTime. A time is a metav1.Time, or a
// pointer to one. Any other field stays as you give it. C may be metav1.Condition itself.
// +kubebuilder:object:generate=false
type Conditions[C any, T ~string] struct {
	// Machine has your names for the states.
	Machine Machine
}

// Set returns the conditions with one put in, and reports whether that has changed anything. Give that condition its type,
// reason and message, and its generation if it has one. Its status is True if empty. Set fills in the times, in whole seconds:
// the transition time moves only with the status, and the update time only with a change.
//
// Making a state true leaves the one before, and puts the new one last. Making it false, or unknown, touches no other.
// Created becomes true only once. The types are those that [Machine.Enter] takes.
// Once the job has finished, no state becomes true and its outcome stays. Any other condition can still be set, such as
// Running as false for a job that never ran.
//
// The reason is stored as it is, and a long message is cut short. It is an error if the type is none of the machine's
// names, or if C is metav1.Condition and the API server would refuse the reason. The conditions are then returned unchanged.
func (c Conditions[C, T]) Set(conditions []C, next C, now time.Time) (updated []C, changed bool, err error) {
	m := c.Machine.withDefaults()
	put := plainOf(&next)
	put.Type = m.ownName(put.Type)
	put.Status = cmp.Or(put.Status, metav1.ConditionTrue)
	put.Reason = cmp.Or(put.Reason, put.Type)
	put.Message = text.Clip(put.Message, maxMessage)
	put.LastTransitionTime = metav1.NewTime(now.Truncate(time.Second))
	if err := cmp.Or(checkShape[C](), m.checkStates(), m.checkName(put.Type), checkContent[C](put)); err != nil {
		return conditions, false, err
	}

	before := allPlain(conditions)
	becomesTrue := put.Status == metav1.ConditionTrue && !slices.Contains(m.Beside, put.Type)
	if m.Finished(before) && (becomesTrue || put.Type == m.State(before)) {
		return conditions, false, nil
	}
	// Many operators set Created on every pass.
	if becomesTrue && put.Type == m.Created && c.Is(conditions, T(m.Created)) {
		return conditions, false, nil
	}
	for _, plain := range m.withCreatedFirst(m.put(before, put)) {
		stored, existed := findExactly(conditions, plain.Type)
		own := stored
		if plain.Type == put.Type {
			own = next
			copyUpdateTime(&own, &stored)
		}
		setPlain(&own, plain)
		if !existed || !equality.Semantic.DeepEqual(own, stored) {
			setUpdateTime(&own, put.LastTransitionTime)
			changed = true
		}
		updated = append(updated, own)
	}
	// Another order alone is not worth a write.
	if !changed && len(updated) == len(conditions) {
		return conditions, false, nil
	}
	return updated, true, nil
}

// Find returns the condition of a type, and reports whether there is one.
func (c Conditions[C, T]) Find(conditions []C, kind T) (condition C, found bool) {
	name := c.Machine.withDefaults().ownName(string(kind))
	return findExactly(conditions, name)
}

func findExactly[C any](conditions []C, kind string) (condition C, found bool) {
	for i := range conditions {
		if plainOf(&conditions[i]).Type == kind {
			return conditions[i], true
		}
	}
	return condition, false
}

// Is reports whether the condition of a type is true.
func (c Conditions[C, T]) Is(conditions []C, kind T) bool {
	condition, _ := c.Find(conditions, kind)
	return plainOf(&condition).Status == metav1.ConditionTrue
}

// State is the state that the conditions show, or "" if they show none.
func (c Conditions[C, T]) State(conditions []C) T { return T(c.Machine.State(allPlain(conditions))) }

// Finished reports whether the conditions show an outcome.
func (c Conditions[C, T]) Finished(conditions []C) bool {
	return c.Machine.Finished(allPlain(conditions))
}

func checkContent[C any](condition metav1.Condition) error {
	if !slices.Contains([]metav1.ConditionStatus{metav1.ConditionTrue, metav1.ConditionFalse, metav1.ConditionUnknown}, condition.Status) {
		return fmt.Errorf("the condition %s has the status %q, which must be True, False or Unknown", condition.Type, condition.Status)
	}
	if valid := text.Reason(condition.Reason); valid != condition.Reason && isStandard[C]() {
		return fmt.Errorf("the condition %s has the reason %q, which the API server refuses in a metav1.Condition: use one such as %s", condition.Type, condition.Reason, valid)
	}
	return nil
}

// withCreatedFirst reorders the conditions in place, unless Created is the state. It was last for as long as it was that,
// and the order would otherwise depend on what was set meanwhile.
func (m Machine) withCreatedFirst(conditions []metav1.Condition) []metav1.Condition {
	i := slices.IndexFunc(conditions, func(c metav1.Condition) bool { return c.Type == m.Created })
	if i <= 0 || m.State(conditions) == m.Created {
		return conditions
	}
	created := conditions[i]
	return slices.Insert(slices.Delete(conditions, i, i+1), 0, created)
}
