package status

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobkit/jobkit/internal/text"
)

// maxMessage is well below the API server's limit of 32 KiB.
const maxMessage = 4096

// Machine moves any list of conditions between a job's states, under the names that your
// CRD has for them. A field that is empty keeps its own name, so the zero Machine has
// Kubeflow's. A state that you never enter is never written. Conditions of other types are kept.
// +kubebuilder:object:generate=false
type Machine struct {
	// Created stays true in every state, once it has been entered.
	Created string
	// Running, Restarting and Suspended each become false when another state is entered.
	Running, Restarting, Suspended string
	// Others are further states like those three, such as "Pending".
	Others []string
	// Succeeded and Failed are final.
	Succeeded, Failed string
}

// Enter returns the conditions with one made true, as of a generation of the job. Its
// transition time is in whole seconds, and stays if it was true already. An empty reason
// becomes the state's name. A reason that the API server would refuse is put in CamelCase,
// and a long message is cut short.
//
// Entering a state leaves the one before, and puts the new one last, which is where
// Kubeflow's clients look. Nothing changes once the job has finished.
//
// A state may also be given by its field's name, such as "Succeeded" for "Complete". A name
// that is none of the machine's states is made true beside the state. Of those,
// "Reconciling" and "Stalled" replace each other, and go when the job finishes.
func (m Machine) Enter(conditions []metav1.Condition, state, reason, message string, generation int64, now time.Time) []metav1.Condition {
	if state == "" || m.Finished(conditions) {
		return conditions
	}
	m = m.withDefaults()
	state = m.ownName(state)
	entered := metav1.Condition{
		Type:               state,
		Status:             metav1.ConditionTrue,
		Reason:             text.Reason(cmp.Or(reason, state)),
		Message:            text.Clip(message, maxMessage),
		ObservedGeneration: generation,
		LastTransitionTime: metav1.NewTime(now.Truncate(time.Second)),
	}
	conditions = slices.Clone(conditions)
	switch {
	case state == m.Succeeded || state == m.Failed:
		conditions = without(conditions, Reconciling, Stalled)
		m.leave(conditions, entered)
	case state == m.Created || slices.Contains(m.passing(), state):
		m.leave(conditions, entered)
	case state == string(Reconciling):
		conditions = without(conditions, Stalled)
	case state == string(Stalled):
		conditions = without(conditions, Reconciling)
	}

	stored := meta.FindStatusCondition(conditions, state)
	if stored == nil {
		return m.withStateLast(append(conditions, entered))
	}
	if stored.Status == metav1.ConditionTrue {
		entered.LastTransitionTime = stored.LastTransitionTime
	}
	*stored = entered
	return m.withStateLast(conditions)
}

// Proceed returns the conditions without Reconciling and Stalled, and with the state last.
func (m Machine) Proceed(conditions []metav1.Condition) []metav1.Condition {
	return m.withStateLast(without(slices.Clone(conditions), Reconciling, Stalled))
}

// State is the state that the conditions show, or "" if they show none.
func (m Machine) State(conditions []metav1.Condition) string {
	m = m.withDefaults()
	isTrue := func(state string) bool { return meta.IsStatusConditionTrue(conditions, state) }
	for _, states := range [...][]string{{m.Succeeded, m.Failed, m.Suspended, m.Restarting, m.Running}, m.Others, {m.Created}} {
		if i := slices.IndexFunc(states, isTrue); i >= 0 {
			return states[i]
		}
	}
	return ""
}

// Finished reports whether the conditions show an outcome.
func (m Machine) Finished(conditions []metav1.Condition) bool {
	m = m.withDefaults()
	return meta.IsStatusConditionTrue(conditions, m.Succeeded) || meta.IsStatusConditionTrue(conditions, m.Failed)
}

func (m Machine) withDefaults() Machine {
	m.Created = cmp.Or(m.Created, string(Created))
	m.Running = cmp.Or(m.Running, string(Running))
	m.Restarting = cmp.Or(m.Restarting, string(Restarting))
	m.Suspended = cmp.Or(m.Suspended, string(Suspended))
	m.Succeeded = cmp.Or(m.Succeeded, string(Succeeded))
	m.Failed = cmp.Or(m.Failed, string(Failed))
	return m
}

// ownName turns the name of one of the machine's fields into that field's value, unless
// the machine has a state of that name.
func (m Machine) ownName(state string) string {
	if slices.Contains(append(m.passing(), m.Created, m.Succeeded, m.Failed), state) {
		return state
	}
	renamed := map[State]string{Created: m.Created, Running: m.Running, Restarting: m.Restarting, Suspended: m.Suspended, Succeeded: m.Succeeded, Failed: m.Failed}
	return cmp.Or(renamed[State(state)], state)
}

// passing are the states that end when another is entered.
func (m Machine) passing() []string {
	return append([]string{m.Running, m.Restarting, m.Suspended}, m.Others...)
}

// leave makes every passing state false, in place, except the one that is entered.
func (m Machine) leave(conditions []metav1.Condition, entered metav1.Condition) {
	for _, state := range m.passing() {
		stored := meta.FindStatusCondition(conditions, state)
		if state == entered.Type || stored == nil || stored.Status != metav1.ConditionTrue {
			continue
		}
		stored.Status = metav1.ConditionFalse
		stored.Reason = entered.Reason
		stored.ObservedGeneration = entered.ObservedGeneration
		stored.LastTransitionTime = entered.LastTransitionTime
		// What a job restarted for is still of use once it has recovered.
		if state != m.Restarting {
			stored.Message = ""
		}
	}
}

// withStateLast reorders the conditions in place.
func (m Machine) withStateLast(conditions []metav1.Condition) []metav1.Condition {
	state := m.State(conditions)
	if state == "" {
		return conditions
	}
	i := slices.IndexFunc(conditions, func(c metav1.Condition) bool { return c.Type == state })
	current := conditions[i]
	return append(slices.Delete(conditions, i, i+1), current)
}

// without removes conditions in place.
func without(conditions []metav1.Condition, states ...State) []metav1.Condition {
	return slices.DeleteFunc(conditions, func(c metav1.Condition) bool { return slices.Contains(states, State(c.Type)) })
}
