package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobkit/jobkit/internal/text"
)

// maxMessage is well below the API server's limit of 32 KiB.
const maxMessage = 4096

// Machine moves a list of conditions between a job's states, under the names that your
// CRD has for them. A field that is empty keeps its own name, so the zero Machine has
// Kubeflow's. A state that you never enter is never written. Conditions of other types are kept.
//
// For a condition type of your own, or to make a condition false, put it in a [Conditions].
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
	// Beside are the types of your conditions that are no states, such as "Checkpointed". Any other name is taken for a mistake.
	Beside []string
	// KeepReasons has a state that is left keep its reason and its message. By default it gets the new state's reason.
	KeepReasons bool
}

// Enter returns the conditions with one made true, as of a generation of the job. Its
// transition time is in whole seconds, and stays if it was true already. An empty reason
// becomes the state's name, and a long message is cut short. A reason that the API server
// would refuse is put in CamelCase, and the message then begins with it as it was given.
//
// Entering a state leaves the one before, and puts the new one last, which is where
// Kubeflow's clients look. Nothing changes once the job has finished.
//
// A state may also be given by its field's name, such as "Succeeded" for "Complete". The names in
// Beside are made true beside the state. So are "Reconciling" and "Stalled", which replace each
// other, and go when the job finishes. Any other name is made true too, but could be a mistyped
// state with which the job would never finish. So Stalled then names it, with the reason UnknownState.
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
		ObservedGeneration: generation,
		LastTransitionTime: metav1.NewTime(now.Truncate(time.Second)),
	}
	if reason != "" && reason != entered.Reason {
		message = strings.TrimSuffix(reason+": "+message, ": ")
	}
	entered.Message = text.Clip(message, maxMessage)
	conditions = m.put(conditions, entered)
	if err := m.checkName(state); err != nil {
		return m.Enter(conditions, string(Stalled), ReasonUnknownState, err.Error(), generation, now)
	}
	return conditions
}

// put returns a copy of the conditions with one more, or with that one changed. The machine has its defaults.
func (m Machine) put(conditions []metav1.Condition, next metav1.Condition) []metav1.Condition {
	conditions = slices.Clone(conditions)
	switch {
	case next.Status != metav1.ConditionTrue:
	case m.isOutcome(next.Type):
		conditions = without(conditions, Reconciling, Stalled)
		m.leave(conditions, next)
	case m.isState(next.Type):
		m.leave(conditions, next)
	case next.Type == string(Reconciling):
		conditions = without(conditions, Stalled)
	case next.Type == string(Stalled):
		conditions = without(conditions, Reconciling)
	}
	stored := meta.FindStatusCondition(conditions, next.Type)
	if stored == nil {
		return m.withStateLast(append(conditions, next))
	}
	if stored.Status == next.Status {
		next.LastTransitionTime = stored.LastTransitionTime
	}
	*stored = next
	return m.withStateLast(conditions)
}

func (m Machine) isOutcome(name string) bool { return name == m.Succeeded || name == m.Failed }

func (m Machine) isState(name string) bool {
	return name == m.Created || m.isOutcome(name) || slices.Contains(m.passing(), name)
}

func (m Machine) checkName(name string) error {
	if name == string(Reconciling) || name == string(Stalled) || m.isState(name) || slices.Contains(m.Beside, name) {
		return nil
	}
	return fmt.Errorf("the operator has set the condition %q, which is none of its states %q: correct the name, or add it to the status.Machine's Others or Beside", name, m.states())
}

func (m Machine) states() []string {
	return slices.Concat([]string{m.Created}, m.passing(), []string{m.Succeeded, m.Failed})
}

func (m Machine) checkStates() error {
	if states := m.states(); len(sets.New(states...)) < len(states) {
		return fmt.Errorf("a status.Machine's states must differ, and they are %q", states)
	}
	return nil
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
	if m.isState(state) || slices.Contains(m.Beside, state) {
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
		stored.ObservedGeneration = entered.ObservedGeneration
		stored.LastTransitionTime = entered.LastTransitionTime
		if m.KeepReasons {
			continue
		}
		stored.Reason = entered.Reason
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
