package status

import (
	"strings"

	"github.com/jobkit/jobkit/internal/text"
)

// longestSummary is as much of a message as suits a column.
const longestSummary = 200

// Summarized returns the status with the most pressing reason in its summary, if it has one.
func (s Job) Summarized() Job {
	if s.Summary == nil {
		return s
	}
	s.Summary = &Summary{Ready: s.Summary.Ready, Restarts: s.Summary.Restarts, Progress: s.Summary.Progress}
	for _, state := range [...]State{Failed, Stalled, Reconciling, Restarting} {
		// That a replacement is starting says less than why there is one.
		routine := s.Condition(state).Reason == ReasonStarting && s.Is(Restarting)
		if s.Is(state) && !routine {
			s.Summary.Reason = s.Condition(state).Reason
			s.Summary.Message = text.Clip(strings.Join(strings.Fields(s.Condition(state).Message), " "), longestSummary) // a row is one line
			break
		}
	}
	return s
}
