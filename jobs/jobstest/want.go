package jobstest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jobkit/jobkit/status"
)

// Want checks that the job is in a state, or that Reconciling or Stalled is true,
// and that the condition's reason or message has each of the given texts in it.
func Want(state status.State, texts ...string) Step {
	return func(run *Run) error {
		s := run.Status()
		if waits := state == status.Reconciling || state == status.Stalled; s.State() != state && (!waits || !s.Is(state)) {
			return fmt.Errorf("want %s, but the job is %s", state, s.State())
		}
		condition := s.Condition(state)
		for _, text := range texts {
			if says := condition.Reason + ": " + condition.Message; !strings.Contains(says, text) {
				return fmt.Errorf("want %q in the %s condition, but it says %q", text, state, says)
			}
		}
		return nil
	}
}

// WantChildren checks that exactly these children exist and are not terminating.
func WantChildren(children ...string) Step {
	return func(run *Run) error {
		if got := run.childNames(); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(children))) {
			return fmt.Errorf("want the children %q, but there are %q", children, got)
		}
		return nil
	}
}

// WantAttempt checks which attempt a child is. The first is 0.
func WantAttempt(child string, attempt int32) Step {
	return func(run *Run) error {
		r, err := run.child(child)
		if err == nil && r.Attempt != attempt {
			err = fmt.Errorf("want attempt %d of %s, but it is attempt %d", attempt, child, r.Attempt)
		}
		return err
	}
}

// WantCounts checks how many failures and disruptions the job has been charged.
func WantCounts(failures, disruptions int32) Step {
	return func(run *Run) error {
		if s := run.Status(); s.Failures != failures || s.Disruptions != disruptions {
			return fmt.Errorf("want %d failures and %d disruptions, but there are %d and %d", failures, disruptions, s.Failures, s.Disruptions)
		}
		return nil
	}
}
