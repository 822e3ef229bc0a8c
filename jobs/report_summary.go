package jobs

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/internal/stored"
	"github.com/jobkit/jobkit/status"
)

// withDispensable returns the next status with the fields that an older CRD lacks. They change
// only along with something else, or under such a CRD every pass would write them again.
func (p planner) withDispensable(next status.Job) status.Job {
	before, work := p.seen.job.Status, p.work
	if before.Summary == nil && !work.resources.mustRecord && equality.Semantic.DeepEqual(before, next) {
		return next
	}
	if work.listsResources {
		next.MadeOnce = slices.Sorted(maps.Keys(work.resources.madeOnce))
	}
	next.Summary = p.summary(next)
	return next.Summarized()
}

// summary counts the ready replicas and the restarts.
func (p planner) summary(s status.Job) *status.Summary {
	var wanted int32
	for _, role := range p.next.roles {
		wanted += min(max(role.Size()-max(role.Spares, 0), 0), maxReplicas)
	}
	restarts := int64(stored.Recoveries(s))
	for _, m := range p.next.unsettled {
		if m.InPlay() {
			restarts += int64(m.child.Restarts)
		}
	}
	if s.Summary != nil && p.seen.state.Finished() {
		restarts = int64(s.Summary.Restarts) // its pods, and their restarts, may have been cleaned up
	}
	return &status.Summary{Ready: fmt.Sprintf("%d/%d", s.Total().Ready, wanted), Restarts: int32(min(restarts, limits.Count)), Progress: progressText(s.Progress)}
}

func progressText(progress *status.Progress) string {
	switch {
	case progress == nil:
		return ""
	case progress.Total > 0:
		return fmt.Sprintf("%d/%d", progress.Step, progress.Total)
	}
	return strconv.FormatInt(progress.Step, 10)
}
