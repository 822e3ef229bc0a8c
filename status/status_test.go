package status_test

import (
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/jobkit/jobkit/status"
)

var noon = time.Date(2025, 1, 1, 12, 0, 0, 0, time.UTC)

func through(states ...status.State) status.Job {
	var s status.Job
	for _, state := range states {
		s = s.Enter(state, "Because", "", noon)
	}
	return s
}

func TestAnyWalkIsSoundAndLeavesItsInputAlone(t *testing.T) {
	states := []status.State{status.Created, status.Running, status.Restarting, status.Suspended, status.Succeeded, status.Failed, status.Reconciling, status.Stalled}
	foreign := metav1.Condition{Type: "example.com/Audited", Status: "True", Reason: "Done", LastTransitionTime: metav1.NewTime(noon)}
	rapid.Check(t, func(t *rapid.T) {
		s := status.Job{Conditions: []metav1.Condition{foreign}}
		for i, state := range rapid.SliceOf(rapid.SampledFrom(states)).Draw(t, "states") {
			before := *s.DeepCopy()
			next := s.Enter(state, "Because", "", noon.Add(time.Duration(i)*1500*time.Millisecond))
			if err := status.Check(s, next); err != nil {
				t.Fatal(err)
			}
			if !slices.Equal(s.Conditions, before.Conditions) || !slices.Contains(next.Conditions, foreign) || (!s.Finished() && !next.Is(state)) {
				t.Fatalf("entering %s took %v to %v", state, before.Conditions, next.Conditions)
			}
			s = next
		}
	})
}

func TestEnteringAgainKeepsTheTransitionTime(t *testing.T) {
	s := through(status.Running).Enter(status.Running, "Still", "", noon.Add(time.Hour))
	if c := s.Condition(status.Running); !c.LastTransitionTime.Time.Equal(noon) || c.Reason != "Still" {
		t.Errorf("got %v", c)
	}
}

func TestALongMessageIsCutToValidText(t *testing.T) {
	message := status.Job{}.Enter(status.Failed, "Because", "\xff"+strings.Repeat("é", 40_000), noon).Condition(status.Failed).Message
	if len(message) > 4096 || !utf8.ValidString(message) || !strings.HasSuffix(message, "é...") {
		t.Errorf("got %d bytes ending in %q", len(message), message[len(message)-8:])
	}
}

func TestCheckFinds(t *testing.T) {
	role := func(r status.Replicas) status.Job {
		return status.Job{ReplicaStatuses: map[string]status.Replicas{"Worker": r}}
	}
	swapped, untimed := through(status.Created, status.Running), through(status.Failed)
	slices.Reverse(swapped.Conditions)
	untimed.CompletionTime = nil
	both := through(status.Succeeded)
	both.Conditions = append(through(status.Failed).Conditions, both.Conditions...)

	for want, c := range map[string]struct{ before, after status.Job }{
		"the outcome changed":      {through(status.Failed), through(status.Succeeded)},
		"are both true":            {after: both},
		"not the last condition":   {after: swapped},
		"not set together":         {after: untimed},
		"failures fell":            {before: status.Job{Failures: 1}},
		"disruptions fell":         {before: status.Job{Disruptions: 1}},
		"restarts fell":            {before: status.Job{Restarts: 1}},
		"attempt fell":             {role(status.Replicas{Retired: []status.Retired{{Count: 2, Indexes: "0-1"}}}), role(status.Replicas{Retired: []status.Retired{{Count: 1, Indexes: "1"}, {Count: 2, Indexes: "0"}}})},
		"ascending indexes":        {after: role(status.Replicas{CreatedIndexes: "3,1"})},
		"more are terminating":     {after: role(status.Replicas{Terminating: 1})},
		"size of succeededIndexes": {after: role(status.Replicas{Succeeded: 1, SucceededIndexes: "0-1"})},
		"conditions[0].reason":     {after: status.Job{Conditions: []metav1.Condition{{Type: "Created", Reason: "no spaces"}}}},
	} {
		if err := status.Check(c.before, c.after); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestIndexesRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		indexes := rapid.SliceOf(rapid.Int32Range(0, 40)).Draw(t, "indexes")
		set, want := status.IndexesOf(indexes...), slices.Compact(slices.Sorted(slices.Values(indexes)))
		if got := slices.Collect(set.All()); !slices.Equal(got, want) || int(set.Len()) != len(want) {
			t.Fatalf("%q holds %v", set, got)
		}
		if index := rapid.Int32Range(0, 41).Draw(t, "index"); set.Has(index) != slices.Contains(want, index) {
			t.Fatalf("%q is wrong about %d", set, index)
		}
	})
}
