package jobs

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/internal/summary"
	"github.com/jobkit/jobkit/status"
)

// withDispensable returns the next status with the fields that an older CRD lacks. They change
// only along with something else, or under such a CRD every pass would write them again.
func withDispensable(work *workList, stored, next status.Job) status.Job {
	if stored.Summary == nil && !work.resources.mustRecord && equality.Semantic.DeepEqual(stored, next) {
		return next
	}
	if work.listsResources {
		next.MadeOnce = slices.Sorted(maps.Keys(work.resources.madeOnce))
	}
	next.Summary = summaryOfJob(work, next)
	return summary.Explain(next)
}

// summaryOfJob counts the ready replicas and the restarts.
func summaryOfJob(work *workList, s status.Job) *status.Summary {
	var wanted int32
	for _, role := range work.roles {
		wanted += min(max(role.Size(), 0), maxReplicas)
	}
	restarts := recoveriesOf(s)
	for _, slot := range work.slotsWhere(hasTroubledChild) {
		restarts += int64(work.child(slot).Restarts)
	}
	if stored := s.Summary; stored != nil && work.seen.mode == modeFinished {
		restarts = int64(stored.Restarts) // its pods, and their restarts, may have been cleaned up
	}
	return &status.Summary{Ready: fmt.Sprintf("%d/%d", s.Total().Ready, wanted), Restarts: int32(min(restarts, limits.Count)), Progress: progressText(s.Progress)}
}

// recoveriesOf is how many incidents the job has restarted something for. If status does not
// say, as in a job that an earlier release stored, those that were charged stand in.
func recoveriesOf(s status.Job) int64 {
	if s.Recoveries > 0 {
		return int64(s.Recoveries)
	}
	charged := int64(s.Failures) + int64(s.Disruptions)
	if s.Is(status.Failed) && charged > 0 && failedOnIncident(s) {
		charged--
	}
	return max(charged, int64(s.Restarts))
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

// failedOnIncident reports whether the last of a failed job's incidents restarted nothing.
func failedOnIncident(s status.Job) bool {
	reason := s.Condition(status.Failed).Reason
	return reason != status.ReasonDeadlineExceeded && reason != status.ReasonStartupDeadlineExceeded && reason != status.ReasonInvalidSpec
}
