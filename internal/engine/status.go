package engine

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/jobkit/jobkit/internal/stored"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

// errDropped is a status that did not come back as it was written.
var errDropped = errors.New("the API server dropped status fields that the controller needs: " +
	"install a CRD generated from the current types, with the status subresource")

// writeStatus writes a status and makes sure that all of it was stored. Counting
// rests on that, so nothing else may be done for a job whose CRD drops fields.
func (e *Engine) writeStatus(ctx context.Context, store Store, job jobs.Job, s status.Job) error {
	write := func(s status.Job) error {
		written, err := store.WriteStatus(ctx, s)
		if err != nil {
			return fmt.Errorf("writing the status of %s/%s: %w", job.Owner.Namespace, job.Owner.Name, err)
		}
		if !sameStatus(stored.Essentials(written), stored.Essentials(s)) {
			return errDropped
		}
		return nil
	}

	// Once that is reported, try with the report in place. The write then changes
	// nothing until the CRD is mended, and so wakes nobody.
	if report := job.Status.Condition(status.Stalled); report.Reason == status.ReasonStatusFieldsDropped {
		probe := s
		probe.Conditions = job.Status.Conditions
		probe.Summary = job.Status.Summary
		probe.CompletionTime = nil
		if err := write(probe); err != nil {
			return err
		}
	}
	err := write(s)
	if errors.Is(err, errDropped) && !s.Finished() {
		report := s.Enter(status.Stalled, status.ReasonStatusFieldsDropped, errDropped.Error(), e.opts.Clock.Now()).Summarized()
		if _, err := store.WriteStatus(ctx, report); err == nil {
			store.Emit(jobs.Event{Warning: true, Reason: status.ReasonStatusFieldsDropped, Message: errDropped.Error()})
		}
	}
	return err
}

// sameStatus tries the strict comparison first, which is much faster.
func sameStatus(a, b status.Job) bool {
	return reflect.DeepEqual(a, b) || equality.Semantic.DeepEqual(a, b)
}
