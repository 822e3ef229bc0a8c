// Package summary keeps the reason in a status's summary in step with its conditions.
package summary

import (
	"strings"

	"github.com/jobkit/jobkit/internal/text"
	"github.com/jobkit/jobkit/status"
)

// longest is as much of a message as suits a column.
const longest = 200

// Explain returns the status with the most pressing reason in its summary, if it has one.
func Explain(s status.Job) status.Job {
	if s.Summary == nil {
		return s
	}
	s.Summary = &status.Summary{Ready: s.Summary.Ready, Restarts: s.Summary.Restarts, Progress: s.Summary.Progress}
	for _, state := range [...]status.State{status.Failed, status.Stalled, status.Reconciling, status.Restarting} {
		// That a replacement is starting says less than why there is one.
		routine := s.Condition(state).Reason == status.ReasonStarting && s.Is(status.Restarting)
		if s.Is(state) && !routine {
			s.Summary.Reason = s.Condition(state).Reason
			s.Summary.Message = text.Clip(strings.Join(strings.Fields(s.Condition(state).Message), " "), longest) // a row is one line
			break
		}
	}
	return s
}
