package policy

import (
	"time"

	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/status"
)

// ReasonNoProgress is the reason of a hang, for a failure rule's Reasons.
const ReasonNoProgress = status.ReasonNoProgress

// Activity is what is known of one replica's processes in their current attempt.
type Activity struct {
	// Started is when they started, or zero if that is not known.
	Started time.Time
	// Output is when they last printed something that counts, and Step when their step last
	// changed. Each is zero for never.
	Output, Step time.Time
	// Matched is when they last printed a line that a progress pattern matches. Unlike other output, that
	// still counts once there are steps.
	Matched time.Time
	// Heard is the time up to which all of that is known. If Started is zero, it is since when
	// news has been awaited.
	Heard time.Time
}

// ProgressLimits say how long a job may go without progress.
type ProgressLimits struct {
	// Deadline is the longest time between two signs of progress. Zero means no limit.
	Deadline time.Duration
	// Warmup is a time after the start in which there is no hang, whatever has been printed. If it
	// is zero, the first sign of progress may take ten times Deadline.
	Warmup time.Duration
}

// Hang is a job that has stopped making progress.
type Hang struct {
	// Replica is the position of an activity: one that is no longer heard from, or else the last that
	// showed progress, or else the first. Only [OddRanks] can tell which replica is stuck.
	Replica int
	// Unheard is set in the first case. Its node or its network has failed, and not the program.
	Unheard bool
	// Since is the time of the last progress, or of the start if there has been none.
	Since time.Time
}

const (
	slowStartFactor = 10
	// unheardPatience is how long a verdict waits for news of a replica, which may be the only one that prints.
	unheardPatience = 30 * time.Second
	hangRecheck     = time.Second
	shortestWait    = 10 * time.Millisecond
)

// Hung reports whether a job hangs, given the activity of each replica that runs. If it does
// not, wait is the time until it may, or zero if nothing has started.
//
// Any replica's progress is the job's, because often only rank 0 prints. Once some replica has
// reported a step, only steps and matches count. The clock starts when the last replica does. Silence that
// nobody has confirmed is no hang, so neither is an outage of whatever brings the news.
func Hung(activities []Activity, limit ProgressLimits, now time.Time) (hang Hang, hung bool, wait time.Duration) {
	var started time.Time
	stepped := false
	for _, activity := range activities {
		started = later(started, activity.Started)
		stepped = stepped || !activity.Step.IsZero()
	}
	if limit.Deadline <= 0 || started.IsZero() {
		return Hang{}, false, 0
	}

	var progress time.Time
	for i, activity := range activities {
		sign := activity.Output
		if stepped {
			sign = later(activity.Step, activity.Matched)
		}
		if sign.After(progress) {
			progress = sign
			hang.Replica = i
		}
	}
	hang.Since = later(started, progress)
	due := later(hang.Since.Add(limit.Deadline), started.Add(limit.Warmup))
	if limit.Warmup == 0 && progress.Before(started) {
		due = started.Add(limits.Seconds(slowStartFactor * int64(limit.Deadline/time.Second)))
		due = later(due, started.Add(limit.Deadline))
	}
	if now.Before(due) {
		// The first progress shortens the wait, and nothing may announce it.
		return Hang{}, false, min(max(due.Sub(now), shortestWait), limit.Deadline)
	}

	confirmed := false
	for i, activity := range activities {
		switch {
		case !activity.Started.IsZero() && !activity.Heard.Before(due):
			confirmed = true
		case now.Sub(later(activity.Heard, due)) < unheardPatience:
			return Hang{}, false, hangRecheck
		default:
			hang.Replica = i
			hang.Unheard = true
		}
	}
	if !confirmed {
		return Hang{}, false, unheardPatience
	}
	return hang, true, 0
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
