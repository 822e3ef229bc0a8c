package admission_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/admission"
	. "github.com/jobkit/jobkit/jobs/jobstest"
)

func Example() {
	job := NewJob(Specs{"Master": Replicas(1, ""), "Worker": Replicas(4, "")}, jobs.RunPolicy{Suspend: true})
	sets, _ := admission.PodSets(job)
	workers := sets[1]

	admitted, added, _ := admission.Apply(workers.Template, admission.Directives{NodeSelector: map[string]string{"pool": "spot"}})
	fmt.Println(workers.Name, workers.Count, admitted.Spec.NodeSelector, admission.Undo(admitted, added).Spec.NodeSelector)
	// Output: worker 4 map[pool:spot] map[]
}

func TestUndoIsExact(t *testing.T) {
	word := rapid.SampledFrom([]string{"a", "b", "c"})
	directives := rapid.Custom(func(t *rapid.T) (d admission.Directives) {
		keys := rapid.MapOf(word, rapid.Just("x"))
		d.Labels, d.Annotations, d.NodeSelector = keys.Draw(t, "labels"), keys.Draw(t, "annotations"), keys.Draw(t, "selector")
		for _, key := range rapid.SliceOf(word).Draw(t, "keys") {
			d.Tolerations, d.SchedulingGates = append(d.Tolerations, corev1.Toleration{Key: key}), append(d.SchedulingGates, corev1.PodSchedulingGate{Name: key})
		}
		return d
	})
	rapid.Check(t, func(t *rapid.T) {
		own, given := directives.Draw(t, "own"), directives.Draw(t, "given")
		template := corev1.PodTemplateSpec{Spec: corev1.PodSpec{NodeSelector: own.NodeSelector, Tolerations: own.Tolerations, SchedulingGates: own.SchedulingGates}}
		template.Labels, template.Annotations = own.Labels, own.Annotations
		before := *template.DeepCopy()

		applied, added, err := admission.Apply(template, given)
		_, missing, _ := admission.Apply(applied, given)
		diff := cmp.Diff(before, admission.Undo(applied, added), cmpopts.EquateEmpty()) + cmp.Diff(before, template) + cmp.Diff(admission.Directives{}, missing)
		if err != nil || diff != "" {
			t.Fatal(err, diff)
		}
	})
}

func TestAConflictIsNamed(t *testing.T) {
	template := corev1.PodTemplateSpec{Spec: corev1.PodSpec{NodeSelector: map[string]string{"pool": "a"}}}
	if _, _, err := admission.Apply(template, admission.Directives{NodeSelector: map[string]string{"pool": "b"}}); err == nil || !strings.Contains(err.Error(), "spec.nodeSelector[pool]") {
		t.Errorf("got %v", err)
	}
}

func TestAnswers(t *testing.T) {
	want := func(want string) Step {
		return func(run *Run) error {
			_, succeeded, finished := admission.Finished(run.Job())
			if got := fmt.Sprint(admission.PodsReady(run.Job()), admission.HoldsResources(run.Job()), finished, succeeded); got != want {
				return fmt.Errorf("ready, holds, finished, succeeded: got %s, want %s", got, want)
			}
			return nil
		}
	}
	Play(t, NewJob(Specs{"Worker": Replicas(2, "")}, jobs.RunPolicy{}), want("true true false false"),
		Linger(true), Suspend(), want("false true false false"), Linger(false), want("false false false false"),
		Resume(), Start("worker-0"), want("false true false false"), Finish(), want("true false true true"))
}
