package engine

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"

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
)

var errNameTaken = errors.New("exists and is not this job's: delete it, or give the job another name")

// reportRefusal puts the server's refusal in the job's status, which is s, and
// says when to try again. Any other error is returned as it is.
func (e *Engine) reportRefusal(ctx context.Context, store Store, job jobs.Job, s status.Job, err error) (time.Duration, error) {
	memo := e.memo(job.Owner.UID)
	wait := min(firstRetry<<min(memo.refusals, 8), lastRetry)
	state, reason, message := status.Stalled, status.ReasonRefused, err.Error()
	switch {
	case s.Finished():
		return 0, err
	case errors.Is(err, errNameTaken):
		reason = status.ReasonNameTaken
	case meta.IsNoMatchError(err):
		message += ": install its CRD"
	case apierrors.IsInvalid(err), apierrors.IsRequestEntityTooLargeError(err):
		wait = invalidRetry
	case apierrors.IsNotFound(err):
	case apierrors.IsForbidden(err), apierrors.IsBadRequest(err), apierrors.IsInternalError(err):
		state = status.Reconciling // a quota, a policy or a webhook
	default:
		return 0, err
	}
	memo.refusals++

	reported := s.Enter(state, reason, message, e.opts.Clock.Now())
	if sameStatus(s, reported) {
		return wait, nil
	}
	if _, err := store.WriteStatus(ctx, reported); err != nil {
		return sooner(wait, retryRace), nil //nolint:nilerr // the next pass meets the refusal, and reports it, again
	}
	if s.Condition(state).Reason != reason {
		store.Emit(jobs.Event{Warning: true, Reason: reason, Message: text.Clip(message, 1024)})
	}
	return wait, nil
}
