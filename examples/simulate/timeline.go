package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

func (s *simulation) printTimeline(w io.Writer, follows bool) error {
	var out strings.Builder
	if follows {
		out.WriteString("\n")
	}
	if s.Queued {
		fmt.Fprintf(&out, "%s on %s\n", count(len(s.players), "job"), count(len(s.nodes), "node"))
	} else {
		fmt.Fprintf(&out, "%s (%s)\n", s.players[0], s.players[0].file)
	}
	out.WriteString(s.cluster.Timeline().String())
	if s.Queued {
		out.WriteString("\n" + s.chart() + "\n")
	}
	for _, p := range s.players {
		for _, i := range p.injections {
			fmt.Fprintf(&out, "not injected, as %s had ended: %s\n", p.job.Owner.Name, i.text)
		}
		fmt.Fprintf(&out, "%s: %s\n", p, p.outcome())
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (p *player) outcome() string {
	s := p.run.Status()
	state := string(s.State())
	if p.job.Owner.Kind.Kind == "JobSet" && s.Is(status.Succeeded) {
		state = "Completed"
	}
	switch wait := cmp.Or(s.Condition(status.Stalled).Message, s.Condition(status.Reconciling).Message); {
	case !p.job.Managed():
		return "left to " + p.job.Policy.ManagedBy
	case s.Is(status.Suspended):
		return "Suspended (resume it with --inject TIME:resume)"
	case s.Is(status.Running) && !slices.ContainsFunc(p.job.Roles, restartsAlways):
		return "Running for ever, since its programs do not end: progressDeadlineSeconds would find a hang"
	case s.Is(status.Running):
		return "Running for ever, since restartPolicy Always restarts the replicas that it waits for"
	case !s.Finished():
		return "never runs: " + wait
	case s.Is(status.Failed):
		reason := s.Condition(status.Failed).Reason
		state += " (" + cmp.Or(p.job.Dialect.EventReasons[reason], reason) + ")"
	}
	outcome := fmt.Sprintf("%s after %s", state, s.CompletionTime.Sub(jobstest.Epoch())-p.arrives)
	if s.Failures+s.Disruptions > 0 {
		outcome += fmt.Sprintf(", with %s and %s", count(int(s.Failures), "failure"), count(int(s.Disruptions), "disruption"))
	}
	return outcome
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func restartsAlways(role jobs.Role) bool { return role.RestartPolicy == jobs.RestartAlways }
