package jobs_test

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"pgregory.net/rapid"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

func decide(t *testing.T, job jobs.Job, snapshot jobs.Snapshot) jobs.Plan {
	t.Helper()
	plan, err := jobs.Decide(job, snapshot)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestThePlanDoesNotDependOnOrderOrChangeItsInput(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		action := rapid.SampledFrom([]jobs.Action{"", jobs.RestartReplica, jobs.RestartRole, jobs.RestartJob}).Draw(t, "action")
		job := trio(jobs.RestartExitCode, jobs.RunPolicy{OnFailure: action, BackoffLimit: ptr.To[int32](1), CleanPodPolicy: jobs.CleanAll})
		first, _ := jobs.Decide(job, jobs.Snapshot{Now: jobstest.Epoch()})
		job.Status = first.Status
		var children []jobs.Child
		for _, role := range job.Roles {
			for index := range role.Replicas + 1 {
				pod, at := jobstest.NewPod(job, role.Name, index), jobstest.Epoch().Add(time.Duration(rapid.IntRange(0, 1).Draw(t, "at"))*time.Second)
				if code := rapid.SampledFrom([]int32{-2, -1, 0, 1, 137}).Draw(t, "code"); code >= 0 {
					pod.Exited(code, at)
				} else if pod.Ready(); code == -1 {
					pod.Preempted(at)
				}
				children = append(children, jobs.ReadPod(job, pod.Pod))
			}
		}
		now := jobstest.Epoch().Add(time.Minute)
		a, errA := jobs.Decide(job, jobs.Snapshot{Now: now, Children: children, Live: true})
		b, errB := jobs.Decide(job, jobs.Snapshot{Now: now, Children: rapid.Permutation(children).Draw(t, "order"), Live: true})
		if err := errors.Join(errA, errB, status.Check(job.Status, a.Status)); err != nil {
			t.Fatal(err)
		}
		again, _ := jobs.Decide(trio("", jobs.RunPolicy{}), jobs.Snapshot{Now: jobstest.Epoch()})
		a.Ensure, b.Ensure = nil, nil // these hold functions
		if diff := cmp.Diff(a, b) + cmp.Diff(again.Status.Conditions, job.Status.Conditions); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestALossNeedsALiveRead(t *testing.T) {
	job, snapshot := settled(t, 3)
	snapshot.Children = snapshot.Children[1:]
	if plan := decide(t, job, snapshot); !plan.NeedLive || plan.Status.Disruptions != 0 || len(plan.Create) > 0 {
		t.Errorf("from a cache: %+v", plan)
	}
	snapshot.Live = true
	if plan := decide(t, job, snapshot); plan.NeedLive || plan.Status.Disruptions != 1 || len(plan.Create) != 1 {
		t.Errorf("live: %+v", plan)
	}
}

func TestOnePassMakesAtMost500Writes(t *testing.T) {
	job := jobstest.NewJob(jobstest.Specs{"Worker": jobstest.Replicas(1200, "")}, jobs.RunPolicy{ServicePerReplica: true})
	plan := decide(t, job, jobs.Snapshot{})
	if writes := 1 + len(plan.Events) + len(plan.Ensure) + len(plan.Create); writes > 500 || len(plan.Create) > 0 || !plan.More {
		t.Errorf("%d writes, %d of them pods before their Services, and again after %s", writes, len(plan.Create), plan.RequeueAfter)
	}
	jobstest.Play(t, job, jobstest.Want(status.Running), wantServices(1200))
}

func TestADamagedChildIsReportedAndLeftOut(t *testing.T) {
	job, snapshot := settled(t, 3)
	i := slices.IndexFunc(snapshot.Children, func(c jobs.Child) bool { return c.Role == "Master" })
	pod := jobstest.NewPod(job, "Master", 0).Exited(1, snapshot.Now).Pod
	pod.Labels["training.kubeflow.org/attempt"] = "x"
	snapshot.Children[i] = jobs.ReadPod(job, pod)
	plan := decide(t, job, snapshot)
	if stalled := plan.Status.Condition(status.Stalled); !strings.Contains(stalled.Message, "j-master-0") || plan.Status.Finished() || len(plan.Delete)+len(plan.Create) > 0 {
		t.Errorf("got %+v", plan)
	}
}

func TestADamagedStatusStopsTheJobAndIsKept(t *testing.T) {
	job, snapshot := settled(t, 3)
	job.Status.ReplicaStatuses["Worker"] = status.Replicas{SucceededIndexes: "1,0"}
	plan := decide(t, job, snapshot)
	if s := plan.Status; s.Condition(status.Stalled).Reason != status.ReasonDamagedStatus || s.ReplicaStatuses["Worker"].SucceededIndexes != "1,0" {
		t.Errorf("got %+v", s)
	}
}

func TestAPluginsErrorFailsThePass(t *testing.T) {
	job, broken := trio("", jobs.RunPolicy{}), errors.New("broken")
	job.Plugins = []jobs.Plugin{jobs.PluginFunc(func(jobs.Topology) (jobs.Wiring, error) { return jobs.Wiring{}, broken })}
	if _, err := jobs.Decide(job, jobs.Snapshot{}); !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

func FuzzDecide(f *testing.F) {
	f.Add(`{}`, `{}`, "j-worker-0", "0", "", int32(2), int32(1))
	f.Add(`{"onFailure":"RestartJob","backoffLimit":1}`, `{"restarts":3,"replicaStatuses":{"worker":{"createdIndexes":"0-9","retired":[{"count":2,"indexes":"1"}]},"Old":{}}}`, "j-worker-1", "9", "oom", int32(3), int32(137))
	f.Add(`{"suspend":true,"ttlSecondsAfterFinished":0}`, `{"conditions":[{"type":"Failed","status":"True"}],"replicaStatuses":{"Worker":{"succeededIndexes":"x"}}}`, "other", "x", strings.Repeat("é", 40_000), int32(-1), int32(0))
	f.Add(`{"startOrder":[{"role":"Worker","after":"Master"}],"successRules":[{"index":1}]}`, `{"streak":{"length":-4},"failures":-1}`, "j-master-0", "", "\xff", int32(2), int32(1))
	f.Add(`{}`, `{}`, "j-worker-0", "0", strings.Repeat("\xffé", 40_000), int32(1), int32(1))
	f.Fuzz(func(t *testing.T, policy, stored, name, attempt, message string, replicas, code int32) {
		job := trio(jobs.RestartExitCode, jobs.RunPolicy{})
		job.Roles[1].Replicas = replicas
		if json.Unmarshal([]byte(policy), &job.Policy) != nil || json.Unmarshal([]byte(stored), &job.Status) != nil {
			return
		}
		pod := jobstest.NewPod(job, "Worker", 0).Exited(code, jobstest.Epoch()).Pod
		pod.Name, pod.Labels["training.kubeflow.org/attempt"], pod.Status.Message = name, attempt, message
		plan := decide(t, job, jobs.Snapshot{Now: jobstest.Epoch(), Live: true, Children: []jobs.Child{jobs.ReadPod(job, pod)}})

		if status.Check(status.Job{}, job.Status) == nil && job.Status.ObservedGeneration <= 1 && plan.Status.Condition(status.Stalled).Reason != status.ReasonDamagedStatus {
			if err := status.Check(status.Job{Failures: job.Status.Failures}, plan.Status); err != nil {
				t.Errorf("a sound status became %v", err)
			}
		}
		for _, event := range plan.Events {
			if len(event.Message) > 1024 {
				t.Errorf("an event has %d bytes", len(event.Message))
			}
		}
		if len(jobs.Validate(job)) > 0 && len(plan.Create) > 0 {
			t.Error("an invalid job made a child")
		}
	})
}

func TestAnObjectWithoutAKindIsAnError(t *testing.T) {
	job, kindless := trio("", jobs.RunPolicy{}), &corev1.ConfigMap{}
	kindless.Name = "c"
	if _, err := jobs.Decide(job, jobs.Snapshot{Objects: []jobs.Object{kindless}}); err == nil {
		t.Error("a snapshot's was taken")
	}
	for _, resource := range []jobs.Resource{{}, {Object: kindless}} {
		job.Plugins = []jobs.Plugin{jobs.PluginFunc(func(jobs.Topology) (jobs.Wiring, error) {
			return jobs.Wiring{Resources: []jobs.Resource{resource}}, nil
		})}
		if _, err := jobs.Decide(job, jobs.Snapshot{}); err == nil {
			t.Errorf("%v was taken", resource)
		}
	}
}

func TestAJudgeOfYourOwnSeesExitsThatTheKubeletWouldRestart(t *testing.T) {
	job := trio(jobs.RestartOnFailure, jobs.RunPolicy{})
	job.Overrides.Judge = func(jobs.Job, jobs.Child) jobs.Verdict { return jobs.Verdict{Action: jobs.FailJob} }
	jobstest.Play(t, job, jobstest.Exit("worker-0", 42), jobstest.Want(status.Failed, "code 42"))
}

func TestRolesAreNamedInAnyLetterCase(t *testing.T) {
	run := jobstest.Play(t, trio(jobs.RestartExitCode, jobs.RunPolicy{}), jobstest.Exit("worker-0", 137))
	ready := jobs.Topology{Job: run.Job(), Children: run.Children()}.Ready("worker")
	if attempt := run.Status().Attempt("worker", 0); attempt != 1 || len(ready) != 1 {
		t.Errorf("got attempt %d, and %v ready", attempt, ready)
	}
}

func TestAPluginCannotLoseAPodsIdentity(t *testing.T) {
	job := trio("", jobs.RunPolicy{})
	job.Plugins = []jobs.Plugin{jobs.PluginFunc(func(jobs.Topology) (jobs.Wiring, error) {
		return jobs.Wiring{Edit: func(d jobs.Draft) { d.Pod.Labels, d.Pod.Annotations["note"] = map[string]string{"team": "a"}, "b" }}, nil
	})}
	run := jobstest.Play(t, job, jobstest.Want(status.Running))
	if pod := run.Pod("worker-1"); pod.Labels["team"] != "a" || pod.Annotations["note"] != "b" || run.Status().Is(status.Stalled) {
		t.Errorf("got %v, %v and %v", pod.Labels, pod.Annotations, run.Status().Conditions)
	}
}
