package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobkit/jobkit/internal/stored"
	"github.com/jobkit/jobkit/internal/text"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

const (
	firstRetry = 250 * time.Millisecond
	lastRetry  = 30 * time.Second
	// invalidRetry is for an object that the server calls invalid. An edit brings
	// a pass at once; this one is in case it was an admission policy that changed.
	invalidRetry = 10 * time.Minute
	// patientWrites is how many passes in a row may meet an outage before status tells of it.
	patientWrites = 2
	longestEvent  = 1024
)

var (
	errNameTaken   = errors.New("exists and is not this job's")
	errTerminating = errors.New("waiting for")
)

// A verb is what a call does to an object.
type verb string

const (
	creating   verb = "creating"
	deleting   verb = "deleting"
	generating verb = "generating"
	reading    verb = "reading"
	updating   verb = "updating"
)

// A callError says what was attempted on what.
type callError struct {
	verb   verb
	kind   string
	object types.NamespacedName
	cause  error
}

func (e *callError) Error() string {
	return fmt.Sprintf("%s %s %s: %v", e.verb, e.kind, e.object, e.cause)
}

func (e *callError) Unwrap() error { return e.cause }

// A refusal is how a failed call shows in status.
type refusal struct {
	state           status.State
	reason, message string
	// lasts is set if only an edit is likely to end it.
	lasts bool
	// call is the zero value if the error is of no one call.
	call callError
}

// refusalOf also reports whether the error is an answer. If not, it is an outage, such as a timeout.
func refusalOf(err error) (r refusal, answered bool) {
	r = refusal{state: status.Stalled, reason: status.ReasonRefused, message: err.Error()}
	var call *callError
	if errors.As(err, &call) {
		r.call = *call
	}
	switch {
	case r.call.verb == generating:
		r.reason = status.ReasonGenerateFailed
	case errors.Is(err, errNameTaken):
		r.reason = status.ReasonNameTaken
	case errors.Is(err, errTerminating):
		r.state = status.Reconciling
		r.reason = status.ReasonTerminating
	case meta.IsNoMatchError(err):
		r.message += ": install its CRD"
	case apierrors.IsInvalid(err), apierrors.IsRequestEntityTooLargeError(err):
		r.lasts = true
		if r.call.verb == updating && strings.Contains(r.message, "immutable") {
			r.message += ": the operator must give it the policy Recreate or MakeOnce"
		}
	case apierrors.IsNotFound(err), apierrors.IsMethodNotSupported(err):
	case apierrors.IsForbidden(err) && lacksPermission.MatchString(r.message):
		r.message += ": grant the controller that permission"
	case apierrors.IsForbidden(err), apierrors.IsBadRequest(err), apierrors.IsInternalError(err):
		r.state = status.Reconciling // a quota, a policy or a webhook
	default:
		r.state = status.Reconciling
		return r, false
	}
	return r, true
}

// lacksPermission finds the API server's words for a call that authorization has refused.
var lacksPermission = regexp.MustCompile(`User "[^"]*" cannot \w+ resource`)

func isRefusal(err error) bool {
	_, answered := refusalOf(err)
	return answered
}

// isOutage reports whether a call failed for a cause that other calls would meet too.
func isOutage(err error) bool { return !isRefusal(err) && !errors.Is(err, errRace) }

// isSharedByCreates is false for a failure that is about one name.
func isSharedByCreates(err error) bool {
	return !errors.Is(err, errNameTaken) && !errors.Is(err, errTerminating) && !errors.Is(err, errRace)
}

// reportRefusals tells of a pass's failed writes, puts the first in the job's status, which
// is s, and says when to try again. A brief outage is returned as an error instead.
func (e *Engine) reportRefusals(ctx context.Context, store Store, job jobs.Job, s status.Job, failures []error) (time.Duration, error) {
	memo := e.memo(job.Owner.UID)
	wait := min(firstRetry<<min(memo.refusals, 8), lastRetry)
	memo.refusals++
	position := slices.IndexFunc(failures, isRefusal)
	if position < 0 && memo.refusals <= patientWrites {
		return 0, failures[0]
	}
	first, _ := refusalOf(failures[max(position, 0)])
	lasts := true
	for i, err := range failures {
		r, _ := refusalOf(err)
		lasts = lasts && r.lasts
		if i < enoughFailures {
			store.Fault(ctx, r.reason, err)
		}
	}
	if lasts && !s.Finished() && !s.Is(status.Suspended) {
		wait = invalidRetry
	}

	reported, news := withRefusal(s, first, e.opts.Clock.Now())
	if sameStatus(s, reported) {
		return wait, nil
	}
	if _, err := store.WriteStatus(ctx, reported); err != nil {
		return soonest(wait, retryRace), nil //nolint:nilerr // the next pass meets the refusal, and reports it, again
	}
	if news {
		reason := first.reason
		if first.call.verb == creating && slices.ContainsFunc(job.ChildKinds(), func(kind jobs.ChildKind) bool { return kind.Kind.Kind == first.call.kind }) {
			reason = text.Reason(cmp.Or(job.Dialect.EventReasons["CreateRefused"], reason))
		}
		store.Emit(jobs.Event{Warning: true, Reason: reason, Message: text.Clip(first.message, longestEvent)})
	}
	return wait, nil
}

// withRefusal returns the status with a refusal in its conditions. If the job has finished,
// or is stalled for another reason, the refusal is a warning instead.
func withRefusal(s status.Job, r refusal, now time.Time) (reported status.Job, news bool) {
	stalled := s.Condition(status.Stalled)
	ours := slices.Contains([]string{"", status.ReasonRefused, status.ReasonNameTaken, status.ReasonGenerateFailed}, stalled.Reason)
	if ours && !s.Finished() {
		return s.Enter(r.state, r.reason, r.message, now).Summarized(), s.Condition(r.state).Reason != r.reason
	}
	news = !slices.ContainsFunc(s.Warnings, stored.IsRefusal)
	s.Warnings = append(slices.DeleteFunc(slices.Clone(s.Warnings), stored.IsRefusal), text.Clip(stored.RefusalTag+r.message, longestEvent))
	return s, news
}

// withRefusalWarning returns the planned status with the stored warning of a refusal, for as
// long as there is something to try again.
func withRefusalWarning(planned, before status.Job, tryingAgain bool) status.Job {
	position := slices.IndexFunc(before.Warnings, stored.IsRefusal)
	if position < 0 {
		return planned
	}
	planned.Warnings = slices.DeleteFunc(slices.Clone(planned.Warnings), stored.IsRefusal)
	if tryingAgain {
		planned.Warnings = append(planned.Warnings, before.Warnings[position])
	}
	return planned
}

// reportUnwritableStatus tells of a refused status write in the ways that are left.
func reportUnwritableStatus(ctx context.Context, store Store, memo *memo, err error) {
	r, answered := refusalOf(err)
	if !answered {
		return
	}
	store.Fault(ctx, r.reason, err)
	if !memo.unwritable {
		memo.unwritable = true
		store.Emit(jobs.Event{Warning: true, Reason: r.reason, Message: text.Clip(r.message, longestEvent)})
	}
}
