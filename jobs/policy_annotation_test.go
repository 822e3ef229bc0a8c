package jobs_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/jobs/supervisor"
	"github.com/jobkit/jobkit/status"
)

func annotatedJob(policy jobs.RunPolicy, annotation string) jobs.Job {
	object := &metav1.ObjectMeta{Annotations: map[string]string{jobs.PolicyAnnotation: annotation}}
	return jobs.WithPolicyAnnotation(object, policy, func(policy jobs.RunPolicy) jobs.Job {
		job := NewJob(Specs{"Worker": Replicas(1, "")}, policy)
		job.Roles[0].Template.Spec.Containers[0].Command = []string{"train"}
		return job
	})
}

func ExampleWithPolicyAnnotation() {
	object := &metav1.ObjectMeta{Annotations: map[string]string{"jobkit/run-policy": "{onFailure: RestartJob}"}}
	job := jobs.WithPolicyAnnotation(object, jobs.RunPolicy{CleanPodPolicy: jobs.CleanAll}, func(policy jobs.RunPolicy) jobs.Job {
		return jobs.Job{Policy: policy}
	})
	fmt.Println(job.Policy.CleanPodPolicy, job.Policy.OnFailure)
	// Output: All RestartJob
}

func TestTheAnnotationAddsToTheSpecsPolicy(t *testing.T) {
	spec := jobs.RunPolicy{BackoffLimit: ptr.To[int32](3), SchedulingPolicy: &jobs.SchedulingPolicy{Queue: "night"}}
	want := `{"backoffLimit":3,"schedulingPolicy":{"queue":"night","topologyKey":"rack"},"avoidNodes":{}}`
	for form, text := range map[string]string{
		"JSON":                  `{"backoffLimit": 3, "avoidNodes": {}, "schedulingPolicy": {"topologyKey": "rack"}}`,
		"YAML":                  "---\n# more\navoidNodes: {}\nschedulingPolicy:\n  topologyKey: rack\n",
		"Windows' line ends":    "avoidNodes: {}\r\nschedulingPolicy:\r\n  topologyKey: rack\r\n",
		"a field with no value": "{backoffLimit: null, avoidNodes: {}, schedulingPolicy: {topologyKey: rack}}",
	} {
		job := annotatedJob(spec, text)
		if got, _ := json.Marshal(job.Policy); string(got) != want || len(job.Errors) > 0 {
			t.Errorf("%s: got %s and %v", form, got, job.Errors)
		}
	}
	if spec.SchedulingPolicy.TopologyKey != "" {
		t.Error("the spec has been changed")
	}
}

func TestAMistakeInTheAnnotationIsNamed(t *testing.T) {
	const path = "metadata.annotations[jobkit/run-policy]"
	spec := jobs.RunPolicy{BackoffLimit: ptr.To[int32](3), OverlapAttempts: true, SchedulingPolicy: &jobs.SchedulingPolicy{Queue: "night"}}
	for text, want := range map[string]string{
		"backoffLimit: 4":                            path + ".backoffLimit: Invalid value: contradicts the spec, by which it is 3",
		"overlapAttempts: false":                     path + ".overlapAttempts: Invalid value: contradicts the spec",
		"schedulingPolicy: {queue: day}":             path + ".schedulingPolicy.queue: Invalid value: contradicts the spec",
		"suspend: true":                              path + ".suspend: Forbidden",
		"managedBy: example.com/other":               path + ".managedBy: Forbidden",
		"disruptionLimit: -1":                        path + ".disruptionLimit: Invalid value: -1",
		"failureRules: [{action: Retry}]":            path + ".failureRules[0].action",
		"restartinplace: true":                       `unknown field "restartinplace"`,
		"disruptionLimit: three":                     "disruptionLimit of type int32",
		"{a: 1, a: 2}":                               `key "a" already set`,
		"{warmStart: false}\nonFailure: RestartJob":  "must be one mapping",
		"{warmStart: false}, onFailure: RestartJob}": "must be one mapping",
		"  warmStart: false\nonFailure: RestartJob":  "must be one mapping",
		"{warmStart: false} bogus":                   "must be one mapping",
		"avoidNodes:":                                path + ".avoidNodes: Required value: write {}",
		"true":                                       "must be one mapping",
		"warmStart: false\n---\nwarmStart: true":     "must be one mapping",
		"#" + strings.Repeat(" ", 1<<14):             "Too long",
	} {
		if got := fmt.Sprint(jobs.Validate(annotatedJob(spec, text))); !strings.Contains(got, want) || !strings.Contains(got, path) {
			t.Errorf("%.40q: got %s, want %s", text, got, want)
		}
	}
	Play(t, annotatedJob(spec, "disruptionLimit: -1"), Want(status.Stalled, path+".disruptionLimit"))
}

func TestAMisspeltKeyOfTheAnnotationIsRefused(t *testing.T) {
	object := &metav1.ObjectMeta{Annotations: map[string]string{"jobkit/runPolicy": "{}"}}
	job := jobs.WithPolicyAnnotation(object, jobs.RunPolicy{}, func(jobs.RunPolicy) jobs.Job { return jobs.Job{} })
	if got := fmt.Sprint(job.Errors); !strings.Contains(got, "write jobkit/run-policy") {
		t.Errorf("got %s", got)
	}
}

func TestARestartTakesUpAnEditOfTheAnnotation(t *testing.T) {
	const inPlace = "onFailure: RestartJob\nrestartInPlace: true\n"
	run := Play(t, annotatedJob(jobs.RunPolicy{}, inPlace))
	edited := annotatedJob(jobs.RunPolicy{}, inPlace+"progressPattern: loss")
	edited.Supervisor = supervisor.Options{Image: "supervisor", URL: "http://operator"}
	plan, err := jobs.Decide(edited, jobs.Snapshot{Now: Epoch()})
	const key = "training.kubeflow.org/generation"
	if err != nil || strings.TrimLeft(plan.Create[0].GetAnnotations()[key], "01") == strings.TrimLeft(run.Pod("worker-0").Annotations[key], "01") {
		t.Errorf("the pods of both annotations are of one version: %v", err)
	}
}
