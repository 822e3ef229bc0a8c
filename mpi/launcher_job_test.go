package mpi_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/queue"
	"github.com/jobkit/jobkit/mpi"
	"github.com/jobkit/jobkit/status"
)

var likeMPIOperator = mpi.Options{V2beta1: true, LikeMPIOperator: true}

func inJob(restart jobs.RestartPolicy, policy jobs.RunPolicy) jobs.Job {
	spec := withWorkers(2, mpi.Spec{RunPolicy: policy})
	spec.ReplicaSpecs["Launcher"] = Replicas(1, restart)
	spec.ReplicaSpecs["Launcher"].Template.Spec.Containers[0].Command = []string{"mpirun"}
	return spec.Job(likeMPIOperator)
}

func launcherJobOf(run *Run) *batchv1.Job {
	for _, child := range run.Children() {
		if batch, isJob := child.Object.(*batchv1.Job); isJob {
			return batch
		}
	}
	return nil
}

func wantLauncherJob(what string, holds func(*batchv1.Job) bool) Step {
	return func(run *Run) error {
		if batch := launcherJobOf(run); batch == nil || !holds(batch) {
			return fmt.Errorf("want a launcher Job %s, got %+v", what, batch)
		}
		return nil
	}
}

func TestTheLauncherRunsInAJobAsMPIOperatorsDoes(t *testing.T) {
	run := Play(t, inJob("", jobs.RunPolicy{}), Want(status.Running))
	batch := launcherJobOf(run)
	pod := batch.Spec.Template
	got := fmt.Sprintln(batch.Name, batch.Labels["app"], *batch.Spec.BackoffLimit, *batch.Spec.PodReplacementPolicy, batch.Spec.CompletionMode,
		pod.Spec.Hostname, pod.Spec.Subdomain, pod.Spec.RestartPolicy, pod.Labels["training.kubeflow.org/job-role"])
	if want := "j-launcher j 6 Failed <nil> j-launcher j OnFailure launcher\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if selector := run.Status().ReplicaStatuses["Worker"].Selector; selector != "" {
		t.Errorf("the workers have the selector %q", selector)
	}
}

func TestTheLifeOfALauncherJob(t *testing.T) {
	one := ptr.To[int32](1)
	exists := wantLauncherJob("that is still there", func(*batchv1.Job) bool { return true })
	isSuspended := wantLauncherJob("that is suspended", func(batch *batchv1.Job) bool { return *batch.Spec.Suspend })
	newImage := Edit(func(job *jobs.Job) {
		job.Roles[0].Template = job.Roles[0].Template.DeepCopy()
		job.Roles[0].Template.Spec.Containers[0].Image = "newer"
	})
	for name, c := range map[string]struct {
		restart jobs.RestartPolicy
		policy  jobs.RunPolicy
		steps   []Step
	}{
		"clean-up leaves it for clients that wait on it": {
			policy: jobs.RunPolicy{CleanPodPolicy: jobs.CleanAll},
			steps:  []Step{Exit("launcher", 0), Want(status.Succeeded), WantChildren("launcher")},
		},
		"it retries a failed pod itself, up to the limit": {
			restart: jobs.RestartNever, policy: jobs.RunPolicy{BackoffLimit: one},
			steps: []Step{
				Exit("launcher", 3), Start(), Want(status.Running), WantAttempt("launcher", 0),
				Exit("launcher", 3), Want(status.Failed, status.ReasonBackoffLimitExceeded, "exited with code 3"), exists,
			},
		},
		"container restarts at the limit leave it to fail by itself": {
			policy: jobs.RunPolicy{BackoffLimit: one},
			steps:  []Step{Exit("launcher", 1), Want(status.Failed, status.ReasonBackoffLimitExceeded), exists},
		},
		"a preemption is not charged to its retries": {
			policy: jobs.RunPolicy{BackoffLimit: ptr.To[int32](0)},
			steps:  []Step{Preempt("launcher"), Start(), Want(status.Running), WantCounts(0, 1)},
		},
		"a crash that follows a drained worker is not charged": {
			policy: jobs.RunPolicy{BackoffLimit: ptr.To[int32](2)},
			steps:  []Step{Preempt("worker-0"), Exit("launcher", 1), Start(), Want(status.Running), WantAttempt("launcher", 1), WantCounts(0, 1)},
		},
		"a failure rule sees the first exit": {
			policy: jobs.RunPolicy{FailureRules: []jobs.FailureRule{{ExitCodes: []int32{42}, Action: jobs.FailJob}}},
			steps:  []Step{Exit("launcher", 42), Want(status.Failed, status.ReasonFailureRuleMatched)},
		},
		"a restart in place keeps it": {
			policy: jobs.RunPolicy{OnFailure: jobs.RestartJob, RestartInPlace: true},
			steps:  []Step{Exit("launcher", 1), Want(status.Running), WantKept("launcher", "worker-0", "worker-1"), WantAttempt("launcher", 1)},
		},
		"a fatal hang keeps it, with its log": {
			restart: jobs.RestartNever, policy: jobs.RunPolicy{ProgressDeadlineSeconds: ptr.To[int64](60), OnFailure: jobs.FailJob},
			steps: []Step{Hang(), Wait(time.Hour), Want(status.Failed, status.ReasonNoProgress), exists},
		},
		"a suspension suspends it in place": {
			steps: []Step{Suspend(), WantChildren("launcher"), isSuspended, Resume(), Start(), Want(status.Running), WantAttempt("launcher", 0), WantCounts(0, 0)},
		},
		"one that was edited while suspended is made again": {
			steps: []Step{Suspend(), newImage, Resume(), Start(), Want(status.Running), WantAttempt("launcher", 1), WantCounts(0, 0)},
		},
	} {
		t.Run(name, func(t *testing.T) { Play(t, inJob(c.restart, c.policy), c.steps...) })
	}
}

func TestAStoredLauncherPodCarriesOn(t *testing.T) {
	spec := withWorkers(1, mpi.Spec{})
	spec.ReplicaSpecs["Launcher"] = Replicas(1, jobs.RestartNever)
	upgrade := Redescribe(spec.Job(likeMPIOperator))
	inAJob := wantLauncherJob("in place of the pod", func(*batchv1.Job) bool { return true })
	for name, steps := range map[string][]Step{
		"to its success":        {Want(status.Running), WantAttempt("launcher", 0), Exit("launcher", 0), Want(status.Succeeded)},
		"until it fails":        {Exit("launcher", 1), Start(), Want(status.Running), WantCounts(1, 0), inAJob},
		"until it is suspended": {Suspend(), Want(status.Suspended), Resume(), Start(), Want(status.Running), WantCounts(0, 0), inAJob},
	} {
		t.Run(name, func(t *testing.T) { Play(t, spec.Job(asMPIOperator), append([]Step{upgrade}, steps...)...) })
	}
}

func TestALauncherJobIsBelievedOnlyWithItsPod(t *testing.T) {
	run := Play(t, inJob("", jobs.RunPolicy{}))
	job, completed := run.Job(), launcherJobOf(run).DeepCopy()
	completed.Status.Conditions = []batchv1.JobCondition{{Type: batchv1.JobComplete, Status: corev1.ConditionTrue}}
	deleted := NewPod(job, "Launcher", 0).Deleted(Epoch()).Exited(0, Epoch().Add(time.Second)).Pod
	for name, all := range map[string][]*corev1.Pod{"that has gone": nil, "that exited with 0 on its deletion": {deleted}} {
		if result := job.WithPods(job.ReadChild(completed), all).Result; result.Outcome != pods.Disruption {
			t.Errorf("a pod %s gives %+v", name, result)
		}
	}
}

func TestMPIOperatorsCounts(t *testing.T) {
	cluster := NewCluster(Options{})
	run := cluster.Submit(inJob("", jobs.RunPolicy{CleanPodPolicy: jobs.CleanRunning}))
	wantWorkers := func(active int32) Step {
		return func(run *Run) error {
			if workers := run.Status().ReplicaStatuses["Worker"]; workers.Active != active || workers.Succeeded != 0 {
				return fmt.Errorf("want %d active workers and none that succeeded, got %+v", active, workers)
			}
			return nil
		}
	}
	if err := run.Do(wantWorkers(0), Start(), wantWorkers(2), Exit("launcher", 0), Want(status.Succeeded), wantWorkers(0)); err != nil {
		t.Fatal(err)
	}
	if fixture.Find[*corev1.Service](run.Objects()) == nil {
		t.Error("clean-up has deleted the Service")
	}
}

func TestTheQueuePlacesALauncherJob(t *testing.T) {
	cluster := NewCluster(Options{Queue: &queue.Options{}, Nodes: []*corev1.Node{fixture.Node("a")}})
	run := cluster.Submit(inJob("", jobs.RunPolicy{}))
	if err := run.Do(Start(), Want(status.Running), Wait(time.Hour), WantAttempt("launcher", 0)); err != nil {
		t.Fatal(err)
	}
	if grant := run.Status().Grant; grant == nil || launcherJobOf(run).Spec.Template.Spec.Affinity == nil {
		t.Errorf("the launcher is tied to no node, under the grant %+v", grant)
	}
}

func TestTheServiceDeclaresSSHsPort(t *testing.T) {
	for want, command := range map[string][]string{
		"[22 2222]": nil,
		"[2022]":    {"/usr/sbin/sshd", "-De", "-p", "2022"},
		"[2200]":    {"sh", "-c", "mkdir -p /run/sshd; /usr/sbin/sshd -D -o Port=2200"},
	} {
		spec := withWorkers(1, mpi.Spec{Transport: mpi.SSH})
		spec.ReplicaSpecs["Worker"].Template.Spec.Containers[0].Command = command
		var got []int32
		for _, port := range fixture.Find[*corev1.Service](Play(t, spec.Job(mpi.Options{})).Objects()).Spec.Ports {
			got = append(got, port.Port)
		}
		if fmt.Sprint(got) != want {
			t.Errorf("%q: got %v, want %s", command, got, want)
		}
	}
}

func TestOnlyAGPUsClaimMakesALauncherAHost(t *testing.T) {
	for template, isHost := range map[string]bool{"rdma-nic": false, "imex-channel": false, "single-gpu": true} {
		spec := withWorkers(1, mpi.Spec{})
		launcher := spec.ReplicaSpecs["Launcher"]
		launcher.Template.Spec.ResourceClaims = []corev1.PodResourceClaim{{Name: "device", ResourceClaimTemplateName: &template}}
		launcher.Template.Spec.Containers[0].Resources.Claims = []corev1.ResourceClaim{{Name: "device"}}
		spec.ReplicaSpecs["Launcher"] = launcher
		hostfile := fixture.Find[*corev1.ConfigMap](Play(t, spec.Job(mpi.Options{})).Objects()).Data["hostfile"]
		if strings.Contains(hostfile, "j-launcher") != isHost {
			t.Errorf("with a claim of %s, the hostfile is %q", template, hostfile)
		}
	}
}

func TestV2beta1sDefaultsDoNotChangeAJobOfV1(t *testing.T) {
	spec := withWorkers(1, mpi.Spec{SSHAuthMountPath: "/root/.ssh", LauncherCreationPolicy: mpi.AtStartup})
	if err := NewCluster(Options{}).Submit(spec.Job(mpi.Options{})).Do(WantChildren("worker-0"), Start(), WantChildren("launcher", "worker-0")); err != nil {
		t.Error(err)
	}
}

func TestALauncherJobWithNeverAndNoLimitIsNotRetriedForEver(t *testing.T) {
	spec := withWorkers(1, mpi.Spec{})
	spec.ReplicaSpecs["Launcher"] = Replicas(1, jobs.RestartNever)
	Play(t, spec.Job(mpi.Options{LikeMPIOperator: true}), Start(), wantLauncherJob("with 6 retries", func(batch *batchv1.Job) bool { return *batch.Spec.BackoffLimit == 6 }))
}

func TestAnEditThatWouldHideTheLaunchersJobIsRefused(t *testing.T) {
	launcherIsEntered := func(entered bool) Step {
		return Edit(func(job *jobs.Job) {
			spec := withWorkers(2, mpi.Spec{Transport: mpi.Exec, RunLauncherAsWorker: entered})
			spec.ReplicaSpecs["Launcher"].Template.Spec.Containers[0].Command = []string{"mpirun"}
			job.Roles[0].RunAs = spec.Job(likeMPIOperator).Roles[0].RunAs
		})
	}
	Play(t, inJob("", jobs.RunPolicy{}),
		Want(status.Running),
		launcherIsEntered(true), Wait(time.Minute), Want(status.Stalled, status.ReasonDamagedStatus, "undo that change"),
		launcherIsEntered(false), Want(status.Running), WantCounts(0, 0), WantAttempt("launcher", 0),
		wantLauncherJob("that is still there", func(*batchv1.Job) bool { return true }),
		Suspend(), Want(status.Suspended), launcherIsEntered(true), Resume(), Start(), Want(status.Running),
	)
}
