package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"
	"k8s.io/cli-runtime/pkg/printers"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/status"
)

func (p plugin) whyCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "why " + jobUsage,
		Short:   "Say what a job waits for or has died of, and show the culprit's traceback",
		Example: "  kubectl jobkit why train\n  kubectl jobkit why -n team jobset/train",
		Args:    takesOneJob,
		RunE: func(command *cobra.Command, args []string) error {
			found, err := p.find(command.Context(), args)
			if err != nil {
				return err
			}
			return printers.WriteEscaped(p.streams.Out, p.why(command.Context(), found))
		},
	}
}

func (p plugin) why(ctx context.Context, j job) string {
	paragraphs := []string{stateOf(j), sparesOf(j)}
	for _, warning := range j.status.Warnings {
		paragraphs = append(paragraphs, "Warning: "+warning)
	}
	incident, had := decisiveIncident(j.status)
	last := j.status.LastFailure
	switch {
	case last != nil && (!had || (incident.Action != string(jobs.FailJob) && isCrashOfAContainer(j.status))):
		paragraphs = append(paragraphs, fmt.Sprintf("Its last failure was %s ago: %s", p.since(last.Time.Time), last.Message), p.lastCrash(ctx, j))
	case had:
		paragraphs = append(paragraphs, p.describe(incident), p.evidence(ctx, j, incident))
	}
	return strings.Join(slices.DeleteFunc(paragraphs, func(text string) bool { return text == "" }), "\n\n") + "\n"
}

// stateOf says what the job does, and what it waits for.
func stateOf(j job) string {
	s := j.status
	if s.State() == "" && !s.Is(status.Stalled) {
		return j.String() + " has no status. No operator has seen it yet, or another than jobkit's manages it."
	}
	lines := []string{fmt.Sprintf("%s is %s.", j, cmp.Or(s.State(), status.Stalled))}
	if s.Is(status.Failed) {
		lines[0] = j.String() + " has failed."
	} else if s.Is(status.Succeeded) {
		lines[0] = j.String() + " has succeeded."
	}
	for _, state := range []status.State{status.Failed, status.Restarting, status.Stalled, status.Reconciling} {
		if condition := s.Condition(state); s.Is(state) {
			lines = append(lines, indented(condition.Reason+": "+condition.Message))
		}
	}
	if s.Is(status.Suspended) {
		lines = append(lines, indented("It waits for its suspend field to be cleared. If a queue such as Kueue manages it, that happens at its admission."))
	}
	if grant := s.Grant; grant != nil && grant.Reason != "" && grant.Message != s.Condition(status.Reconciling).Message {
		lines = append(lines, indented(grant.Reason+": "+grant.Message))
	}
	return strings.Join(lines, "\n")
}

// sparesOf says who has which rank in each role with spares.
func sparesOf(j job) string {
	var lines []string
	for _, role := range slices.Sorted(maps.Keys(j.status.ReplicaStatuses)) {
		ranks := j.status.ReplicaStatuses[role].Ranks
		if ranks == nil {
			continue
		}
		lines = append(lines, fmt.Sprintf("%s has %d ranks. Its spares are the indexes %s, and those that are ready: %s.",
			role, ranks.World, cmp.Or(ranks.Spares, "none"), cmp.Or(ranks.ReadySpares, "none")))
		for _, moved := range ranks.Moved {
			lines = append(lines, indented(fmt.Sprintf("Rank %d is in %s-%s-%d.", moved.Rank, j.GetName(), strings.ToLower(role), moved.Index)))
		}
		if int(ranks.World) > len(ranks.Moved) {
			lines = append(lines, indented("Any rank that is not listed is in the pod of its own number."))
		}
	}
	return strings.Join(lines, "\n")
}

// decisiveIncident is the one that has failed the job. If none has, it is the latest that did not just follow from another.
func decisiveIncident(s status.Job) (incident status.Incident, had bool) {
	if i := slices.IndexFunc(s.Incidents, func(i status.Incident) bool { return i.Action == string(jobs.FailJob) }); i >= 0 {
		return s.Incidents[i], true
	}
	for _, incident := range slices.Backward(s.Incidents) {
		if incident.Counted || incident.Reason != string(pods.LostPeer) {
			return incident, true
		}
	}
	return status.Incident{}, false
}

// isCrashOfAContainer reports whether the last failure is newer than every incident, so that the kubelet has restarted it.
func isCrashOfAContainer(s status.Job) bool {
	return !slices.ContainsFunc(s.Incidents, func(i status.Incident) bool {
		return i.Reason == status.ReasonNoProgress || !i.Time.Before(&s.LastFailure.Time)
	})
}

func (p plugin) describe(incident status.Incident) string {
	lines := []string{
		fmt.Sprintf("Its last incident began %s ago.", p.since(incident.Time.Time)),
		indented("Culprit: " + culpritOf(incident)),
		indented("Cause:   " + causeOf(incident)),
	}
	if incident.Node != "" {
		verdict := " (nothing points at the node)"
		if incident.BlamesNode {
			verdict = " (the node may be at fault)"
		}
		lines = append(lines, indented("Node:    "+incident.Node+verdict))
	}
	if incident.Step > 0 {
		lines = append(lines, indented(fmt.Sprint("Step:    ", incident.Step)))
	}
	return strings.Join(lines, "\n")
}

func culpritOf(incident status.Incident) string {
	culprit := cmp.Or(incident.Replica, "not known")
	if incident.Rank != nil {
		culprit += fmt.Sprint(", rank ", *incident.Rank)
	}
	if incident.Guess {
		culprit += " (a guess)"
	}
	return culprit
}

func causeOf(incident status.Incident) string {
	cause := incident.Reason
	if incident.Exception != "" && cause == "Error" {
		cause = incident.Exception
	}
	if incident.ExitCode != 0 {
		cause += fmt.Sprint(", exit code ", incident.ExitCode)
	}
	return cause
}

func (p plugin) since(t time.Time) string { return duration.HumanDuration(max(p.now().Sub(t), 0)) }

func indented(text string) string { return "  " + strings.ReplaceAll(text, "\n", "\n  ") }
