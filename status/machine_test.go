package status_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"pgregory.net/rapid"

	"github.com/jobkit/jobkit/status"
)

func ExampleMachine() {
	states := status.Machine{Succeeded: "Complete", Others: []string{"Pending"}}
	var conditions []metav1.Condition
	for _, state := range []string{"Pending", "Running", "Complete", "Failed"} {
		conditions = states.Enter(conditions, state, "Because", "", 7, time.Now())
	}
	for _, condition := range conditions {
		fmt.Println(condition.Type, condition.Status, condition.ObservedGeneration)
	}
	// Output:
	// Pending False 7
	// Running False 7
	// Complete True 7
}

func TestAMachineIsInOneStateUnderAnyNames(t *testing.T) {
	machine := status.Machine{Created: "Accepted", Running: "Active", Restarting: "Retrying", Suspended: "Paused", Others: []string{"Queued"}, Succeeded: "Done", Failed: "Broken", Beside: []string{"Audited"}}
	exclusive := []string{"Active", "Retrying", "Paused", "Queued", "Done", "Broken"}
	rapid.Check(t, func(t *rapid.T) {
		var conditions []metav1.Condition
		want := ""
		for generation, name := range rapid.SliceOf(rapid.SampledFrom(append([]string{"Accepted", "Audited", "Stalled", ""}, exclusive...))).Draw(t, "names") {
			finished := want == "Done" || want == "Broken"
			conditions = machine.Enter(conditions, name, "", "why", int64(generation), noon)
			if !finished && (name == "Accepted" || slices.Contains(exclusive, name)) {
				want = name
			}
			if errs := validation.ValidateConditions(conditions, nil); len(errs) > 0 || machine.State(conditions) != want {
				t.Fatalf("want %q, got %v: %v", want, conditions, errs)
			}
			for _, state := range exclusive {
				if meta.IsStatusConditionTrue(conditions, state) != (state == want) {
					t.Fatalf("in %s, got %v", want, conditions)
				}
			}
			if !finished && name != "" && meta.FindStatusCondition(conditions, name).ObservedGeneration != int64(generation) {
				t.Fatalf("at generation %d, got %v", generation, conditions)
			}
			if want != "" && conditions[len(conditions)-1].Type != want {
				t.Fatalf("%s is not last in %v", want, conditions)
			}
		}
	})
}

func TestOnlyAChangeMovesATransitionTime(t *testing.T) {
	var machine status.Machine
	var conditions []metav1.Condition
	for hour, state := range []string{"Running", "Suspended", "Restarting", "Running"} {
		conditions = machine.Enter(conditions, state, state+"Now", "why", 1, noon.Add(time.Duration(hour)*time.Hour))
	}
	got := ""
	for _, c := range conditions {
		got += fmt.Sprintf("%s %s %d %s %q; ", c.Type, c.Status, c.LastTransitionTime.Hour(), c.Reason, c.Message)
	}
	if want := `Suspended False 14 RestartingNow ""; Restarting False 15 RunningNow "why"; Running True 15 RunningNow "why"; `; got != want {
		t.Errorf("got %s", got)
	}
}

func TestAJobsConditionsHaveItsGeneration(t *testing.T) {
	s := status.Job{ObservedGeneration: 3}.Enter(status.Running, "Because", "", noon).Enter(status.Failed, "Because", "", noon)
	if s.Condition(status.Running).ObservedGeneration != 3 || s.Condition(status.Failed).ObservedGeneration != 3 {
		t.Errorf("got %v", s.Conditions)
	}
}

func TestStartLeavesSomeStatusesAlone(t *testing.T) {
	for _, s := range []status.Job{through(status.Suspended), through(status.Failed), status.Job{}.Start(noon)} {
		if got := s.Start(noon.Add(time.Hour)); got.StartTime != s.StartTime {
			t.Errorf("%s started at %v", s.State(), got.StartTime)
		}
	}
}

func TestAFieldsNameStandsForItsStateAndAReasonIsMadeValid(t *testing.T) {
	machine := status.Machine{Running: "Active", Failed: "Error"}
	conditions := machine.Enter(machine.Enter(nil, "Running", "a,b:c_", "", 1, noon), "Failed", "9 bad reason!", "", 1, noon)
	if machine.State(conditions) != "Error" || len(conditions) != 2 || conditions[1].Reason != "BadReason" {
		t.Errorf("got %v", conditions)
	}
}

func TestAMistypedStateAndAChangedReasonAreNotSilent(t *testing.T) {
	conditions := status.Machine{}.Enter(nil, "Finished", "BackoffLimitExceeded/Evicted", "why", 1, noon)
	if got := meta.FindStatusCondition(conditions, "Stalled"); got == nil || got.Reason != status.ReasonUnknownState || !strings.Contains(got.Message, `"Finished"`) {
		t.Errorf("got %v", conditions)
	}
	if got := conditions[0]; got.Reason != "BackoffLimitExceededEvicted" || got.Message != "BackoffLimitExceeded/Evicted: why" {
		t.Errorf("got %v", got)
	}
}
