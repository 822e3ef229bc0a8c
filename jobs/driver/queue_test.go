package driver

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/queue"
	"github.com/jobkit/jobkit/status"
)

// A later grant may hand out the room that an earlier one gives up.
func TestGrantsAreWrittenInOrderUntilOneFails(t *testing.T) {
	var plan queue.Plan
	var written []types.UID
	all := map[types.UID]queuedJob{}
	refusal := errors.New("refused")
	for _, uid := range []types.UID{"first", "unchanged", "second", "refused", "last"} {
		plan.Decisions = append(plan.Decisions, queue.Decision{Owner: jobs.Owner{UID: uid}, Changed: uid != "unchanged"})
		all[uid] = queuedJob{write: func(context.Context, *status.Grant) error {
			if uid == "refused" {
				return refusal
			}
			written = append(written, uid)
			return nil
		}}
	}
	q := &Queue{unwritable: map[types.UID]time.Time{}}
	complete := q.apply(t.Context(), round{plan, all})
	if complete || !slices.Equal(written, []types.UID{"first", "second"}) || q.unwritable["refused"].IsZero() {
		t.Errorf("wrote %q, and set aside %v", written, q.unwritable)
	}
}
