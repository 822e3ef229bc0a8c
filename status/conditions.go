package status

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// State is the type of a condition.
type State string

// A job is in one of these states at a time. Once entered, Created stays true in all of them.
const (
	Created    State = "Created"
	Running    State = "Running"
	Restarting State = "Restarting"
	Suspended  State = "Suspended"
	Succeeded  State = "Succeeded"
	Failed     State = "Failed"
)

// These stand beside the state and say why a job waits. As in kstatus, they are
// absent unless true.
const (
	// Reconciling is a wait that should end by itself.
	Reconciling State = "Reconciling"
	// Stalled is a wait that somebody must end.
	Stalled State = "Stalled"
)

// State is the state that the job is in, or "" if it has none yet.
func (s Job) State() State { return State(Machine{}.State(s.Conditions)) }

// Is reports whether the condition is true.
func (s Job) Is(state State) bool { return s.Condition(state).Status == metav1.ConditionTrue }

// Finished reports whether the job has an outcome.
func (s Job) Finished() bool { return s.Is(Succeeded) || s.Is(Failed) }

// Condition returns a condition, or the zero value if the job does not have it.
func (s Job) Condition(state State) metav1.Condition {
	if i := s.find(state); i >= 0 {
		return s.Conditions[i]
	}
	return metav1.Condition{}
}

// Enter returns the status with a condition made true, as [Machine.Enter] does. The
// condition gets the status's ObservedGeneration. For states with names of your own,
// use a [Machine].
//
// Entering a state leaves the one before. Succeeded and Failed set CompletionTime
// and are final: Enter does not change a finished status. Suspended clears
// StartTime. Entering Reconciling or Stalled replaces the other and keeps the state.
func (s Job) Enter(state State, reason, message string, now time.Time) Job {
	if s.Finished() {
		return s
	}
	s.Conditions = Machine{}.Enter(s.Conditions, string(state), reason, message, s.ObservedGeneration, now)
	at := metav1.NewTime(now.Truncate(time.Second))
	switch state {
	case Suspended:
		s.StartTime = nil
		s.RunningTime = nil
	case Succeeded, Failed:
		s.CompletionTime = &at
	case Running:
		s.RunningTime = cmp.Or(s.RunningTime, &at)
	}
	return s
}

// Start returns the status with StartTime set, which starts the job's deadlines. It
// does not change a status that has one, is suspended or has finished.
func (s Job) Start(now time.Time) Job {
	if s.StartTime == nil && !s.Is(Suspended) && !s.Finished() {
		s.StartTime = ptr.To(metav1.NewTime(now.Truncate(time.Second)))
	}
	return s
}

// Proceed returns the status without Reconciling and Stalled, and with its state
// as the last condition.
func (s Job) Proceed() Job {
	s.Conditions = Machine{}.Proceed(s.Conditions)
	return s
}

func (s Job) find(state State) int {
	return slices.IndexFunc(s.Conditions, func(c metav1.Condition) bool { return c.Type == string(state) })
}
