package status

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobkit/jobkit/internal/text"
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

// maxMessage is well below the API server's limit of 32 KiB.
const maxMessage = 4096

// State is the state that the job is in, or "" if it has none yet.
func (s Job) State() State {
	for _, state := range [...]State{Succeeded, Failed, Suspended, Restarting, Running, Created} {
		if s.Is(state) {
			return state
		}
	}
	return ""
}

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

// Enter returns the status with a condition made true. A long message is cut short.
//
// Entering a state leaves the one before. Succeeded and Failed set CompletionTime
// and are final: Enter does not change a finished status. Suspended clears
// StartTime. Entering Reconciling or Stalled replaces the other and keeps the state.
func (s Job) Enter(state State, reason, message string, now time.Time) Job {
	if s.Finished() {
		return s
	}
	at := metav1.NewTime(now.Truncate(time.Second))
	entered := metav1.Condition{
		Type: string(state), Status: metav1.ConditionTrue, LastTransitionTime: at,
		Reason: reason, Message: text.Clip(message, maxMessage),
	}
	if s.Is(state) {
		entered.LastTransitionTime = s.Condition(state).LastTransitionTime
	}
	s.Conditions = slices.Clone(s.Conditions)

	switch state {
	case Reconciling:
		s.remove(Stalled)
	case Stalled:
		s.remove(Reconciling)
	case Suspended:
		s.StartTime, s.RunningTime = nil, nil
		s.leave(entered)
	case Succeeded, Failed:
		s.CompletionTime = &at
		s.remove(Reconciling, Stalled)
		s.leave(entered)
	case Running:
		if s.RunningTime == nil {
			s.RunningTime = &at
		}
		s.leave(entered)
	case Created, Restarting:
		s.leave(entered)
	}

	if i := s.find(state); i >= 0 {
		s.Conditions[i] = entered
	} else {
		s.Conditions = append(s.Conditions, entered)
	}
	s.putStateLast()
	return s
}

// Start returns the status with StartTime set, which starts the job's deadlines. It
// does not change a status that has one, is suspended or has finished.
func (s Job) Start(now time.Time) Job {
	if s.StartTime == nil && !s.Is(Suspended) && !s.Finished() {
		s.StartTime = new(metav1.NewTime(now.Truncate(time.Second)))
	}
	return s
}

// Proceed returns the status without Reconciling and Stalled, and with its state
// as the last condition.
func (s Job) Proceed() Job {
	s.Conditions = slices.Clone(s.Conditions)
	s.remove(Reconciling, Stalled)
	s.putStateLast()
	return s
}

// leave makes false every passing state but the one that is entered.
func (s *Job) leave(entered metav1.Condition) {
	for _, state := range [...]State{Running, Restarting, Suspended} {
		if string(state) != entered.Type && s.Is(state) {
			s.Conditions[s.find(state)] = metav1.Condition{
				Type: string(state), Status: metav1.ConditionFalse,
				Reason: entered.Reason, LastTransitionTime: entered.LastTransitionTime,
			}
		}
	}
}

func (s *Job) remove(states ...State) {
	s.Conditions = slices.DeleteFunc(s.Conditions, func(c metav1.Condition) bool {
		return slices.Contains(states, State(c.Type))
	})
}

// putStateLast serves Kubeflow's clients, which read the state from the last condition.
func (s *Job) putStateLast() {
	if state := s.State(); state != "" {
		i := s.find(state)
		current := s.Conditions[i]
		s.Conditions = append(slices.Delete(s.Conditions, i, i+1), current)
	}
}

func (s Job) find(state State) int {
	return slices.IndexFunc(s.Conditions, func(c metav1.Condition) bool { return c.Type == string(state) })
}
