package status_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/jobkit/jobkit/status"
)

type runState string

// runCondition is like the types of operators that are older than metav1.Condition.
type runCondition struct {
	Type               runState
	Status             corev1.ConditionStatus
	Reason, Message    string
	Severity           string
	LastUpdateTime     metav1.Time
	LastTransitionTime *metav1.Time
}

func ExampleConditions() {
	states := status.Conditions[runCondition, runState]{Machine: status.Machine{KeepReasons: true}}
	var conditions []runCondition
	for _, next := range []runCondition{
		{Type: "Running", Reason: "AllReady"},
		{Type: "Failed", Reason: "BackoffLimitExceeded/Evicted"},
		{Type: "Suspended", Status: corev1.ConditionFalse, Reason: "NeverSuspended"},
	} {
		conditions, _, _ = states.Set(conditions, next, time.Now())
	}
	for _, condition := range conditions {
		fmt.Println(condition.Type, condition.Status, condition.Reason)
	}
	// Output:
	// Running False AllReady
	// Suspended False NeverSuspended
	// Failed True BackoffLimitExceeded/Evicted
}

// Each condition is set an hour after the one before, from noon on.
func TestSettingConditionsOfTheCallersType(t *testing.T) {
	const no = corev1.ConditionFalse
	running := runCondition{Type: "Running", Reason: "Ready", Message: "all run", Severity: "Info"}
	for name, c := range map[string]struct {
		machine status.Machine
		set     []runCondition
		// want has each condition's transition and update hours. Changed is the answer to the last call.
		want    string
		changed bool
	}{
		"the same again changes nothing": {
			set: []runCondition{running, running}, want: "Running True Ready all run Info 12 12",
		},
		"another message moves only the update time": {
			set: []runCondition{running, {Type: "Running", Reason: "Ready", Message: "most run"}}, want: "Running True Ready most run  12 13", changed: true,
		},
		"another value in a field of the caller's is a change": {
			set: []runCondition{running, {Type: "Running", Reason: "Ready", Message: "all run"}}, want: "Running True Ready all run  12 13", changed: true,
		},
		"a state can be made false": {
			set: []runCondition{{Type: "Suspended"}, {Type: "Suspended", Status: no, Reason: "Resumed"}}, want: "Suspended False Resumed   13 13", changed: true,
		},
		"making one false leaves the others": {
			set: []runCondition{running, {Type: "Suspended", Status: no}}, want: "Suspended False Suspended   13 13; Running True Ready all run Info 12 12", changed: true,
		},
		"a state that is left gets the new reason": {
			set: []runCondition{running, {Type: "Failed", Reason: "A/B"}}, want: "Running False A/B  Info 13 13; Failed True A/B   13 13", changed: true,
		},
		"a state that is left can keep its words": {
			machine: status.Machine{KeepReasons: true},
			set:     []runCondition{running, {Type: "Failed"}}, want: "Running False Ready all run Info 13 13; Failed True Failed   13 13", changed: true,
		},
		"a job that never ran can say so after its end": {
			set: []runCondition{{Type: "Succeeded"}, {Type: "Running", Status: no}}, want: "Running False Running   13 13; Succeeded True Succeeded   12 12", changed: true,
		},
		"Created comes first once the job has left it": {
			set:  []runCondition{{Type: "Created"}, {Type: "Running", Status: no}, {Type: "Failed"}},
			want: "Created True Created   12 12; Running False Running   13 13; Failed True Failed   14 14", changed: true,
		},
		"Created again leaves the state alone": {
			set: []runCondition{{Type: "Created"}, running, {Type: "Created"}}, want: "Created True Created   12 12; Running True Ready all run Info 13 13",
		},
		"an outcome is final": {
			set: []runCondition{{Type: "Failed"}, running, {Type: "Succeeded"}, {Type: "Stalled"}, {Type: "Failed", Status: no}}, want: "Failed True Failed   12 12",
		},
		"a condition beside the state can be set after the end": {
			machine: status.Machine{Succeeded: "Complete", Beside: []string{"Archived"}},
			set:     []runCondition{{Type: "Succeeded"}, {Type: "Archived"}}, want: "Archived True Archived   13 13; Complete True Complete   12 12", changed: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			states := status.Conditions[runCondition, runState]{Machine: c.machine}
			var conditions []runCondition
			var changed bool
			for hour, next := range c.set {
				given, before := conditions, fmt.Sprint(conditions)
				var err error
				conditions, changed, err = states.Set(given, next, noon.Add(time.Duration(hour)*time.Hour))
				if err != nil || fmt.Sprint(given) != before {
					t.Fatalf("got %v, and the input is now %v", err, given)
				}
			}
			var got []string
			for _, c := range conditions {
				got = append(got, fmt.Sprintf("%s %s %s %s %s %d %d", c.Type, c.Status, c.Reason, c.Message, c.Severity, c.LastTransitionTime.Hour(), c.LastUpdateTime.Hour()))
			}
			if strings.Join(got, "; ") != c.want || changed != c.changed {
				t.Errorf("got %q and %t", strings.Join(got, "; "), changed)
			}
		})
	}
}

func TestABatchJobsConditionsCanBeSetAndAsked(t *testing.T) {
	states := status.Conditions[batchv1.JobCondition, batchv1.JobConditionType]{Machine: status.Machine{Succeeded: "Complete"}}
	conditions, _, err := states.Set([]batchv1.JobCondition{{Type: "Theirs", Status: "Unknown"}}, batchv1.JobCondition{Type: batchv1.JobComplete}, noon)
	complete, found := states.Find(conditions, batchv1.JobComplete)
	if err != nil || !found || !complete.LastProbeTime.Time.Equal(noon) || conditions[0] != (batchv1.JobCondition{Type: "Theirs", Status: "Unknown"}) {
		t.Errorf("got %v and %v", conditions, err)
	}
	if !states.Finished(conditions) || states.State(conditions) != batchv1.JobComplete || !states.Is(conditions, "Succeeded") || states.Is(conditions, "Theirs") {
		t.Errorf("the answers about %v are wrong", conditions)
	}
}

func errorOf[C any](next C) error {
	_, _, err := status.Conditions[C, string]{}.Set(nil, next, noon)
	return err
}

func TestMistakesInAConditionAreErrors(t *testing.T) {
	_, _, sameOutcomes := status.Conditions[runCondition, runState]{Machine: status.Machine{Failed: "Succeeded"}}.Set(nil, runCondition{Type: "Running"}, noon)
	for want, err := range map[string]error{
		`"Finished", which is none of its states`: errorOf(runCondition{Type: "Finished"}),
		`the condition ""`:                        errorOf(runCondition{}),
		"must be True, False or Unknown":          errorOf(runCondition{Type: "Running", Status: "true"}),
		"use one such as AB":                      errorOf(metav1.Condition{Type: "Failed", Reason: "A/B"}),
		"*status_test.runCondition is no":         errorOf(&runCondition{Type: "Running"}),
		"use one such as CD":                      errorOf(struct{ metav1.Condition }{metav1.Condition{Type: "Failed", Reason: "C/D"}}),
		"must be a metav1.Time": errorOf(struct {
			Type, Status   string
			LastUpdateTime time.Time
		}{Type: "Running"}),
		"states must differ":     sameOutcomes,
		"string is no condition": errorOf("Running"),
	} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestSetAgreesWithEnter(t *testing.T) {
	names := []string{"Running", "Restarting", "Suspended", "Reconciling", "Stalled", "Succeeded", "Failed"}
	rapid.Check(t, func(t *rapid.T) {
		machine := status.Machine{KeepReasons: rapid.Bool().Draw(t, "keep")}
		var entered, set []metav1.Condition
		for i, name := range rapid.SliceOf(rapid.SampledFrom(names)).Draw(t, "names") {
			if machine.Finished(entered) {
				return
			}
			now, before := noon.Add(time.Duration(i)*time.Minute), set
			entered = machine.Enter(entered, name, "", "why", int64(i/2), now)
			next := metav1.Condition{Type: name, Message: "why", ObservedGeneration: int64(i / 2)}
			after, changed, err := status.Conditions[metav1.Condition, string]{Machine: machine}.Set(set, next, now)
			set = after
			if diff := cmp.Diff(entered, set, cmpopts.SortSlices(func(a, b metav1.Condition) bool { return a.Type < b.Type })); err != nil || diff != "" || changed == slices.Equal(before, set) {
				t.Fatal(err, changed, diff)
			}
		}
	})
}
