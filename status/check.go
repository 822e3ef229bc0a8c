package status

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/internal/indexset"
)

// Check reports every way in which after is ill formed or may not follow before.
// To check a single status, pass the zero Job as before.
func Check(before, after Job) error {
	var c checker
	c.conditions(after)
	c.progress(before, after)
	c.incidents(after)
	for _, role := range slices.Sorted(maps.Keys(after.ReplicaStatuses)) {
		c.replicas(role, after.ReplicaStatuses[role])
	}
	return errors.Join(c.errs...)
}

type checker struct{ errs []error }

func (c *checker) want(holds bool, otherwise string) {
	if !holds {
		c.errs = append(c.errs, errors.New(otherwise))
	}
}

func (c *checker) conditions(s Job) {
	for _, err := range metavalidation.ValidateConditions(s.Conditions, field.NewPath("conditions")) {
		c.errs = append(c.errs, err)
	}
	state := s.State()
	for _, other := range [...]State{Running, Restarting, Suspended, Failed} {
		if other != state && s.Is(other) {
			c.errs = append(c.errs, fmt.Errorf("%s and %s are both true", state, other))
		}
	}
	c.want(state == "" || s.Conditions[len(s.Conditions)-1].Type == string(state), "the state is not the last condition")
	c.want(s.Finished() == (s.CompletionTime != nil), "completionTime and the outcome are not set together")
	c.want(!s.Is(Suspended) || s.StartTime == nil, "a suspended job has a startTime")
	c.want(!s.Is(Reconciling) || !s.Is(Stalled), "Reconciling and Stalled are both true")
	for _, t := range [...]*metav1.Time{s.StartTime, s.RunningTime, s.CompletionTime} {
		c.want(t == nil || t.Nanosecond() == 0, "a time is not in whole seconds")
	}
}

func (c *checker) incidents(s Job) {
	open := 0
	for _, incident := range s.Incidents {
		if incident.LostSeconds == nil {
			open++
		}
	}
	c.want(len(s.Incidents) <= MaxIncidents, "there are too many incidents")
	c.want(open <= 1, "several incidents lose the same time")
	c.want(open == 0 || !s.Finished(), "an incident of a finished job still loses time")
}

func (c *checker) replicas(role string, r Replicas) {
	sets := []Indexes{r.Indexes, r.CreatedIndexes, r.SucceededIndexes, r.FailedIndexes}
	for _, retired := range r.Retired {
		sets = append(sets, retired.Indexes)
	}
	for _, delayed := range r.Delayed {
		sets = append(sets, delayed.Indexes)
	}
	for _, set := range sets {
		for _, err := range indexset.Ranges(string(set)) {
			if err != nil {
				c.errs = append(c.errs, fmt.Errorf("%s: %w", role, err))
			}
		}
	}
	c.want(min(r.Active, r.Ready, r.Terminating, r.Suspended, r.Succeeded, r.Failed) >= 0, role+": a count is negative")
	c.want(r.Terminating <= r.Active, role+": more are terminating than are active")
	c.want(r.SucceededIndexes == "" || r.Succeeded == r.SucceededIndexes.Len(), role+": succeeded is not the size of succeededIndexes")
}

func (c *checker) progress(before, after Job) {
	if before.Finished() {
		c.want(after.State() == before.State(), "the outcome changed")
		c.want(before.CompletionTime == nil || before.CompletionTime.Equal(after.CompletionTime), "completionTime changed")
	}
	c.want(after.ObservedGeneration >= before.ObservedGeneration, "observedGeneration fell")
	c.want(after.Failures >= before.Failures, "failures fell")
	c.want(after.Disruptions >= before.Disruptions, "disruptions fell")
	c.want(after.Restarts >= before.Restarts, "restarts fell")
	c.want(before.InPlace == nil || (after.InPlace != nil && after.InPlace.Restarts >= before.InPlace.Restarts), "inPlace.restarts fell")
	for _, role := range slices.Sorted(maps.Keys(before.ReplicaStatuses)) {
		was, is := before.ReplicaStatuses[role], after.ReplicaStatuses[role]
		c.want(is.Failed >= was.Failed, role+": failed fell")
		if slices.Equal(was.Retired, is.Retired) {
			continue
		}
		now := retiredByIndex(is)
		for index, count := range retiredByIndex(was) {
			if now[index] < count {
				c.want(false, role+": an index's attempt fell")
				break
			}
		}
	}
}

func retiredByIndex(r Replicas) map[int32]int32 {
	counts := map[int32]int32{}
	for _, retired := range r.Retired {
		for index := range retired.Indexes.All() {
			counts[index] = retired.Count
		}
	}
	return counts
}
