package jobs

import (
	"cmp"
	"slices"

	"github.com/jobkit/jobkit/internal/text"
	"github.com/jobkit/jobkit/status"
)

// maxEventMessage is the events API's limit.
const maxEventMessage = 1024

// eventsBetween returns one event for each transition from one status to the next.
func eventsBetween(job Job, before, after status.Job) []Event {
	var events []Event
	add := func(event Event) {
		event.Reason = text.Reason(cmp.Or(job.Dialect.EventReasons[event.Reason], event.Reason))
		event.Message = text.Clip(event.Message, maxEventMessage)
		events = append(events, event)
	}
	addState := func(state status.State) {
		condition := after.Condition(state)
		bad := state == status.Failed || state == status.Restarting
		add(Event{State: state, Warning: bad, Reason: condition.Reason, Message: condition.Message})
	}

	if after.Is(status.Created) && !before.Is(status.Created) {
		addState(status.Created)
	}
	if before.Is(status.Suspended) && !after.Is(status.Suspended) && !after.Finished() {
		add(Event{Reason: job.reason(resumed), Message: job.sentence("is resumed")})
	}
	state := after.State()
	restartedAgain := state == status.Restarting && after.Restarts > before.Restarts
	if restartedAgain || (state != before.State() && state != status.Created) {
		addState(state)
	}
	stalled := after.Condition(status.Stalled)
	if stalled.Reason != "" && stalled.Reason != before.Condition(status.Stalled).Reason {
		add(Event{Warning: true, Reason: stalled.Reason, Message: stalled.Message})
	}
	for _, warning := range after.Warnings {
		if !slices.Contains(before.Warnings, warning) {
			add(Event{Warning: true, Reason: "SpecWarning", Message: warning})
		}
	}
	return events
}

// spareEvents tells of the first spare that this pass replaces.
func spareEvents(next *stepped) []Event {
	if len(next.out.LostSpares) == 0 {
		return nil
	}
	return []Event{{Reason: "SpareLost", Message: text.Clip("replacing a spare: "+next.out.LostSpares[0].Describe(), maxEventMessage)}}
}
