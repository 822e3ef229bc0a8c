package jobs

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/apiobject"
	"github.com/jobkit/jobkit/internal/stored"
	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/status"
)

// statusAfter puts the lifecycle's next state in the status, with the conditions that go with it.
func statusAfter(seen *reading, next *stepped) status.Job {
	s, state := seen.job.Status, next.out.State
	s.ObservedGeneration = seen.job.Owner.Generation
	if next.damage != nil {
		s.HoldTime = nil
		if s.Finished() {
			s.CompletionTime = cmp.Or(state.CompletionTime, ptr.To(wholeSeconds(next.now)))
		}
		return s
	}
	if seen.followsSpec() {
		s = accepted(seen, s)
		s.BadNodes = badNodesAfter(seen, slices.Concat(next.out.Incidents, next.out.LostSpares))
	}
	for _, incident := range next.out.Incidents {
		if !incident.Excused {
			s.LastFailure = laterFailure(s.LastFailure, incident)
		}
	}
	s = withPhase(seen, next, s)

	s.StartTime = state.StartTime
	s.RunningTime = state.RunningTime
	s.CompletionTime = state.CompletionTime
	s.HoldTime = state.HoldTime
	s.PeerLostTime = state.PeerLostTime
	s.Failures = state.Failures
	s.Disruptions = state.Disruptions
	s.Restarts = state.Restarts
	s.Outdated = state.Outdated
	s.Incidents = state.Incidents
	s.LostSeconds = state.LostSeconds
	s.Streak = state.Streak
	s.InPlace = state.InPlace
	if restart := next.out.Restart; restart != nil {
		s.Recoveries = state.Recoveries
		s.RestartRule = restart.Verdict.Rule
	}
	// The counts of a job that ended under another operator stay, because the pods that they count may have gone.
	if !seen.state.Finished() || !stored.ByAnotherOperator(s) {
		s.ReplicaStatuses = replicaStatuses(seen, state)
	}
	return s
}

// accepted returns the status of a job whose spec is valid: Created, and with the kind of
// its children and their addressing recorded.
func accepted(seen *reading, s status.Job) status.Job {
	if !s.Is(status.Created) {
		s = seen.job.backToCreated(s, seen.job.reason(status.Created), seen.snapshot.Now)
	}
	s.ChildKind = apiobject.FormatKind(seen.job.ChildKind().Kind)
	s.Subdomain, s.ServicePerReplica = pinnedAddressing(seen)
	return s
}

// withPhase enters the condition of the next phase. Running is left for later, so that it comes after the plugins' conditions.
func withPhase(seen *reading, next *stepped, s status.Job) status.Job {
	job, state, now := seen.job, next.out.State, next.now
	if restart := next.out.Restart; restart != nil && !job.Policy.Suspend {
		s = s.Enter(status.Restarting, restart.Verdict.Reason(), restart.Describe(), now)
	}
	switch {
	case state.Phase == status.Failed:
		return s.Enter(status.Failed, state.Reason, state.Message+whyNotStarted(seen, next), now)
	case state.Phase == status.Succeeded:
		return job.enter(s, status.Succeeded, "has succeeded", now)
	case next.suspended:
		return job.enter(s, status.Suspended, "is suspended", now)
	case s.Is(status.Suspended) && state.Phase != status.Suspended:
		return job.backToCreated(s, job.reason(resumed), now)
	}
	return s
}

// whyNotStarted is what to add to the message of a passed start-up deadline.
func whyNotStarted(seen *reading, next *stepped) string {
	if next.out.State.Reason != status.ReasonStartupDeadlineExceeded {
		return ""
	}
	s := seen.job.Status
	if why := cmp.Or(next.firstWaitingChild(seen.snapshot.Events), s.Condition(status.Stalled).Message, s.Condition(status.Reconciling).Message); why != "" {
		return ": " + why
	}
	return ""
}

// replicaStatuses are the state's roles, with what only this package knows of each.
func replicaStatuses(seen *reading, state lifecycle.State) map[string]status.Replicas {
	job := seen.job
	roles := maps.Clone(state.Roles)
	for name, role := range roles {
		role.Selector = job.roleSelectorText(name)
		role.ChildKind = ""
		kind := job.KindOf(name)
		if kind.onePod {
			role = inJobsStatus(seen, name, role)
		} else if kind.Kind != job.ChildKind().Kind {
			role.ChildKind = apiobject.FormatKind(kind.Kind)
		}
		roles[name] = role
		// Clients of such a role take its entry to mean that its Job is due.
		if kind.onePod && reflect.ValueOf(role).IsZero() {
			delete(roles, name)
		}
	}
	return roles
}

func wholeSeconds(t time.Time) metav1.Time { return metav1.NewTime(t.Truncate(time.Second)) }
