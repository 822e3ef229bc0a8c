package jobstest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/status"
)

// A Timeline is what happened in a Cluster, in order.
type Timeline []Entry

// An Entry is one thing that happened, perhaps to several objects.
type Entry struct {
	// At is the time since [Epoch].
	At time.Duration
	// Run is the job that it happened to, or nil.
	Run *Run
	// What says what happened, to Objects if there are any.
	What    string
	Objects []string
}

// String is the entry without its time and job. A long list of objects is cut short.
func (e Entry) String() string {
	const most = 6
	switch n := len(e.Objects); {
	case n == 0:
		return e.What
	case n > most:
		return fmt.Sprintf("%s %s and %d more", e.What, strings.Join(e.Objects[:most-1], ", "), n-most+1)
	}
	return e.What + " " + strings.Join(e.Objects, ", ")
}

// String has a line for each entry. It names the jobs if there are several.
func (t Timeline) String() string {
	var first *Run
	width, several := 0, false
	for _, entry := range t {
		if entry.Run != nil {
			first = cmp.Or(first, entry.Run)
			width, several = max(width, len(entry.Run.job.Owner.Name)), several || entry.Run != first
		}
	}
	var out strings.Builder
	for _, entry := range t {
		fmt.Fprintf(&out, "%7s  ", entry.At)
		if name := ""; several {
			if entry.Run != nil {
				name = entry.Run.job.Owner.Name
			}
			fmt.Fprintf(&out, "%-*s  ", width, name)
		}
		fmt.Fprintln(&out, entry)
	}
	return out.String()
}

func (c *Cluster) note(run *Run, what string) {
	if !c.silent {
		c.timeline = append(c.timeline, Entry{At: c.elapsed(), Run: run, What: what})
	}
}

// elapsed drops the moments by which a supervisor's reports are put in order.
func (c *Cluster) elapsed() time.Duration {
	return c.clock.Since(Epoch()).Round(time.Millisecond)
}

// noteObject adds to the last entry if the same is happening to one more object.
func (c *Cluster) noteObject(run *Run, what string, r *record) {
	if c.silent {
		return
	}
	name := keyOf(r.object).Kind.Kind + " " + r.object.GetName()
	if r.pod != nil {
		if name = run.short(r.object.GetName()); (what == "created" || what == "restarted in place") && r.Attempt > 0 {
			name += fmt.Sprintf(" (attempt %d)", r.Attempt)
		}
	}
	if n := len(c.timeline); n == 0 || c.timeline[n-1].What != what || c.timeline[n-1].Run != run || c.timeline[n-1].At != c.elapsed() {
		c.note(run, what)
	}
	last := &c.timeline[len(c.timeline)-1]
	last.Objects = append(last.Objects, name)
}

func (c *Cluster) noteStatus(run *Run, next status.Job) {
	if c.silent {
		return
	}
	stored := run.job.Status
	if grant := describeGrant(next.Grant); grant != describeGrant(stored.Grant) && grant != "" {
		c.note(run, "granted "+grant)
	}
	if progress := next.Progress; progress != nil && (stored.Progress == nil || *stored.Progress != *progress) {
		c.note(run, fmt.Sprintf("status shows step %d", progress.Step))
	}
	for _, role := range run.job.Roles {
		was, is := stored.ReplicaStatuses[role.Name].Ranks, next.ReplicaStatuses[role.Name].Ranks
		for _, moved := range ptr.Deref(is, status.Ranks{}).Moved {
			if was.IndexOf(moved.Rank) != moved.Index {
				c.note(run, fmt.Sprintf("%s takes rank %d", run.short(run.job.ChildName(role.Name, moved.Index)), moved.Rank))
			}
		}
	}
	charged := next.Failures != stored.Failures || next.Disruptions != stored.Disruptions || next.Restarts != stored.Restarts
	switch state := next.State(); {
	case state == stored.State() && !charged:
	case state == status.Restarting || state == status.Failed:
		c.note(run, fmt.Sprintf("%s (%s): %s", state, next.Condition(state).Reason, next.Condition(state).Message))
	case state == status.Created && stored.Is(status.Suspended):
		c.note(run, "Resumed")
	case state == status.Created && stored.Is(status.Running):
		c.note(run, "not Running")
	default:
		c.note(run, string(state))
	}
	for _, wait := range [...]status.State{status.Reconciling, status.Stalled} {
		was, is := stored.Condition(wait), next.Condition(wait)
		if is.Reason != "" && is.Message != was.Message && !isRoutine(was, is, next) {
			c.note(run, fmt.Sprintf("%s (%s): %s", wait, is.Reason, is.Message))
		}
	}
}

// isRoutine reports whether a wait is only children that come and go in the ordinary way.
func isRoutine(was, is metav1.Condition, s status.Job) bool {
	if is.Reason != status.ReasonDraining {
		return is.Reason == status.ReasonStarting
	}
	restarts := false
	for _, role := range s.ReplicaStatuses {
		restarts = restarts || (role.Draining && !s.Is(status.Suspended))
	}
	return !restarts || was.Reason == is.Reason
}

func describeGrant(grant *status.Grant) string {
	if grant == nil {
		return ""
	}
	var parts []string
	for _, p := range grant.Placements {
		if p.Node != "" {
			parts = append(parts, strings.TrimSuffix(fmt.Sprintf("%s %s on %s/%s", p.Role, p.Indexes, p.Node, p.Device), "/"))
		}
	}
	const most = 8
	if len(parts) > most {
		parts = append(slices.Clip(parts[:most]), fmt.Sprintf("and %d more", len(parts)-most))
	}
	return strings.Join(parts, "; ")
}
