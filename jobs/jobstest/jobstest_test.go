package jobstest_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

var update = flag.Bool("update", false, "rewrite the transcript in testdata")

func workers(policy jobs.RunPolicy) jobs.Job {
	return jobstest.NewJob(jobstest.Specs{"Worker": jobstest.Replicas(2, jobs.RestartExitCode)}, policy)
}

func Example() {
	cluster := jobstest.NewCluster(jobstest.Options{})
	err := cluster.Submit(workers(jobs.RunPolicy{})).Do(jobstest.Start(), jobstest.Exit("worker-1", 137), jobstest.Want(status.Restarting))
	fmt.Print(err, "\n", cluster.Timeline())
	// Output:
	// <nil>
	//      0s  Created
	//      0s  created Service j, worker-0, worker-1
	//      0s  started worker-0, worker-1
	//      0s  Running
	//      0s  exit 137 of worker-1
	//      0s  Restarting (RestartReplica): j-worker-1 failed: container main exited with code 137 (Error) on node node-2
	//      0s  deleted worker-1
	//      0s  created worker-1 (attempt 1)
}

func TestTranscript(t *testing.T) {
	cluster := jobstest.NewCluster(jobstest.Options{})
	job := workers(jobs.RunPolicy{OnFailure: jobs.RestartJob, CleanPodPolicy: jobs.CleanAll, TTLSecondsAfterFinished: ptr.To[int32](60)})
	pause := jobstest.Wait(10 * time.Second)
	err := cluster.Submit(job).Do(jobstest.Start(), pause, jobstest.Linger(true), jobstest.OutOfMemory("worker-0"), pause, jobstest.Linger(false), jobstest.Start(),
		jobstest.Preempt("worker-1"), pause, jobstest.Suspend(), pause, jobstest.Resume(), jobstest.Finish(), jobstest.Wait(time.Hour))
	if err != nil {
		t.Fatal(err)
	}
	const file = "testdata/transcript.txt"
	if *update {
		err = os.WriteFile(file, []byte(cluster.Timeline().String()), 0o600)
	}
	want, _ := os.ReadFile(file)
	if diff := cmp.Diff(string(want), cluster.Timeline().String()); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestAFailingStepShowsTheTimeline(t *testing.T) {
	for want, step := range map[string]jobstest.Step{
		"want Failed, but the job is Running": jobstest.Want(status.Failed),
		"want Stalled":                        jobstest.Want(status.Stalled),
		`want "x" in the Running condition`:   jobstest.Want(status.Running, "x"),
		"but there are [\"worker-0\"":         jobstest.WantChildren("worker-0"),
		"it is attempt 0":                     jobstest.WantAttempt("worker-0", 1),
		"there are 0 and 0":                   jobstest.WantCounts(0, 1),
		`has no child "worker-7"`:             jobstest.Exit("worker-7", 0),
		`has no role "PS"`:                    jobstest.Scale("PS", 1),
	} {
		err := jobstest.NewCluster(jobstest.Options{}).Submit(workers(jobs.RunPolicy{})).Do(jobstest.Start(), step)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "started worker-0, worker-1") {
			t.Errorf("want %q and a timeline, got %v", want, err)
		}
	}
}

// A kind of child that this package has never heard of: a Task, which keeps its pod's status as JSON in an annotation.
func TestAChildKindOfYourOwn(t *testing.T) {
	job := workers(jobs.RunPolicy{})
	job.RunAs = &jobs.ChildKind{
		Kind: schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Task"},
		Build: func(job jobs.Job, replica jobs.Replica, edit func(*corev1.Pod)) (jobs.Object, error) {
			pod := jobs.NewPod(job, replica)
			edit(pod)
			return &metav1.PartialObjectMetadata{ObjectMeta: pod.ObjectMeta}, nil
		},
		Read: func(job jobs.Job, object jobs.Object) jobs.Child {
			pod := &corev1.Pod{ObjectMeta: object.(*metav1.PartialObjectMetadata).ObjectMeta, Spec: job.Roles[0].Template.Spec}
			_ = json.Unmarshal([]byte(pod.Annotations["status"]), &pod.Status)
			child := jobs.ReadPod(job, pod)
			child.Object = object
			return child
		},
	}
	report := func(child jobs.Object, pod corev1.PodStatus) {
		data, _ := json.Marshal(pod)
		child.SetAnnotations(map[string]string{"status": string(data)})
	}
	jobstest.Stress(t, jobstest.StressOptions{Cluster: jobstest.Options{Report: report}, Seeds: 20}, job)
}

func BenchmarkTableCase(b *testing.B) {
	for b.Loop() {
		jobstest.Play(b, workers(jobs.RunPolicy{}), jobstest.Exit("worker-1", 137), jobstest.Want(status.Restarting))
	}
}
