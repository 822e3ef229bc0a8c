package jobs_test

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

func TestCleanUpSparesThePodThatDecided(t *testing.T) {
	Play(t, trio(jobs.RestartNever, jobs.RunPolicy{CleanPodPolicy: jobs.CleanRunning}),
		Start(), Exit("master-0", 0), Want(status.Succeeded), Wait(time.Hour), WantChildren("master-0"))
	Play(t, trio(jobs.RestartExitCode, jobs.RunPolicy{BackoffLimit: ptr.To[int32](0)}),
		Start(), Exit("worker-1", 137), Want(status.Failed), Wait(time.Hour), WantChildren("worker-1"))
}

func TestNoGracePeriodStillSparesAPodWithNoSidecar(t *testing.T) {
	job := trio(jobs.RestartNever, jobs.RunPolicy{CleanPodPolicy: jobs.CleanRunning, SidecarGraceSeconds: ptr.To[int64](0)})
	Play(t, job, Exit("master-0", 0), Want(status.Succeeded), WantChildren("master-0"))
}

func TestAContainersOwnRestartsCount(t *testing.T) {
	job := trio(jobs.RestartNever, jobs.RunPolicy{BackoffLimit: ptr.To[int32](2)})
	workerPod(&job).Containers[0].RestartPolicy = ptr.To(corev1.ContainerRestartPolicyOnFailure)
	Play(t, job, Exit("worker-0", 1), Start(), Want(status.Running), Exit("worker-0", 1), Want(status.Failed, "backoff limit"))
}

func TestASidecarHasItsGracePeriod(t *testing.T) {
	for grace, seconds := range map[time.Duration]*int64{time.Minute: nil, time.Hour: ptr.To[int64](3600)} {
		job := trio(jobs.RestartNever, jobs.RunPolicy{CleanPodPolicy: jobs.CleanRunning, SidecarGraceSeconds: seconds})
		master := &job.Roles[0].Template.Spec
		master.Containers = append(master.Containers, corev1.Container{Name: "upload", Image: "uploader"})
		almost := steps{Start(), ExitContainer("master-0", master.Containers[0].Name, 0), Want(status.Succeeded), Wait(grace - time.Second), WantChildren("master-0")}

		Play(t, job, append(almost, Wait(time.Second), WantChildren())...)
		Play(t, job, append(almost, ExitContainer("master-0", "upload", 0), Wait(time.Hour), WantChildren("master-0"))...)
	}
}

func TestARebootIsNoFailure(t *testing.T) {
	policy := jobs.RunPolicy{BackoffLimit: ptr.To[int32](0)}
	Play(t, trio(jobs.RestartNever, policy), Start(), Reboot("worker-0"), WantCounts(0, 1), WantAttempt("worker-0", 1))
	Play(t, trio(jobs.RestartOnFailure, policy), Start(), Reboot("worker-0"), Start(), Want(status.Running), WantCounts(0, 0))
}

func coupled(restart jobs.RestartPolicy) jobs.Job {
	job := trio(restart, jobs.RunPolicy{BackoffLimit: ptr.To[int32](0)})
	for i := range job.Roles {
		job.Roles[i].Coupled = true
	}
	return job
}

func TestACrashThatFollowsADisruptionIsPartOfIt(t *testing.T) {
	lost := Preempt("worker-0")
	freshStart := steps{Wait(time.Minute), Start(), Want(status.Running), WantCounts(0, 1), WantAttempt("worker-1", 1)}
	for name, c := range map[string]struct {
		job   jobs.Job
		steps steps
	}{
		"in the same pass":              {coupled(jobs.RestartNever), append(steps{Together(lost, Exit("master-0", 1))}, freshStart...)},
		"after a timeout of 30 minutes": {coupled(jobs.RestartNever), append(steps{lost, Start(), Wait(31 * time.Minute), Exit("master-0", 1)}, freshStart...)},
		"restarted by the kubelet":      {coupled(jobs.RestartOnFailure), append(steps{lost, Exit("master-0", 1)}, freshStart...)},
		"after a reboot in place":       {coupled(jobs.RestartOnFailure), append(steps{Reboot("worker-0"), Start(), Exit("master-0", 1)}, freshStart...)},
		"but not long before":           {coupled(jobs.RestartNever), steps{Together(Exit("master-0", 1), Wait(36*time.Minute), lost), Want(status.Failed)}},
		"nor much later":                {coupled(jobs.RestartNever), steps{lost, Start(), Wait(36 * time.Minute), Exit("master-0", 1), Want(status.Failed)}},
		"nor after the fresh start":     {coupled(jobs.RestartNever), steps{lost, Exit("master-0", 1), Wait(time.Minute), Start(), Exit("master-0", 1), Want(status.Failed)}},
		"nor for want of memory":        {coupled(jobs.RestartNever), steps{lost, OutOfMemory("master-0"), Want(status.Failed)}},
		"nor where peers can go on":     {trio(jobs.RestartNever, jobs.RunPolicy{}), steps{lost, Exit("master-0", 1), Want(status.Failed)}},
	} {
		t.Run(name, func(t *testing.T) { Play(t, c.job, append(steps{Start()}, c.steps...)...) })
	}
}

func TestTheLastFailureOutlastsARecovery(t *testing.T) {
	for _, restart := range []jobs.RestartPolicy{jobs.RestartExitCode, jobs.RestartOnFailure} {
		run := Play(t, trio(restart, jobs.RunPolicy{}), Start(), OutOfMemory("worker-1"), Wait(time.Minute), Start(), Want(status.Running))
		last := run.Status().LastFailure
		if last == nil || last.Node == "" || !strings.Contains(last.Message, "j-worker-1") || !strings.Contains(last.Message, "137 (OOMKilled") {
			t.Errorf("%s: got %+v", restart, last)
		}
	}
}

// reported returns a running job, and a snapshot in which the kubelet has changed the master's pod.
func reported(t *testing.T, job jobs.Job, report func(PodBuilder)) (jobs.Job, jobs.Snapshot, *corev1.Pod) {
	t.Helper()
	run := Play(t, job, Start())
	job, snapshot := seen(run)
	pod := run.Pod("master-0").DeepCopy()
	report(PodBuilder{Pod: pod})
	snapshot = live(without(snapshot, pod.Name))
	snapshot.Children = append(snapshot.Children, jobs.ReadPod(job, pod))
	snapshot.Now = Epoch().Add(time.Minute)
	return job, snapshot, pod
}

func eventOf(pod *corev1.Pod, kind, reason, message string) []corev1.Event {
	about := corev1.ObjectReference{Name: pod.Name, UID: pod.UID, FieldPath: "spec.containers{" + pod.Spec.Containers[0].Name + "}"}
	return []corev1.Event{{InvolvedObject: about, Type: kind, Reason: reason, Message: message, LastTimestamp: metav1.NewTime(Epoch())}}
}

func wantCondition(t *testing.T, plan jobs.Plan, state status.State, phrases ...string) {
	t.Helper()
	for _, phrase := range append(phrases, "") {
		if !plan.Status.Is(state) || !strings.Contains(plan.Status.Condition(state).Message, phrase) {
			t.Errorf("want %s with %q, got %+v", state, phrase, plan.Status.Conditions)
		}
	}
}

func TestEventsTellAKillFromASuccess(t *testing.T) {
	job := trio(jobs.RestartNever, jobs.RunPolicy{})
	main := &job.Roles[0].Template.Spec.Containers[0]
	main.LivenessProbe = &corev1.Probe{}
	job, snapshot, pod := reported(t, job, func(b PodBuilder) { b.Exited(0, Epoch().Add(time.Second)) })
	if toJudge, _ := jobs.NeedsEvents(job, snapshot.Children, snapshot.Now); !toJudge {
		t.Error("the events are not asked for")
	}

	unhealthy := eventOf(pod, corev1.EventTypeWarning, "Unhealthy", "Liveness probe failed: no answer")
	snapshot.Events = unhealthy
	wantCondition(t, decide(t, job, snapshot), status.Succeeded)
	snapshot.Events = eventOf(pod, corev1.EventTypeNormal, "Killing", "Stopping container "+main.Name)
	wantCondition(t, decide(t, job, snapshot), status.Succeeded)
	snapshot.Events = append(snapshot.Events, unhealthy...)
	wantCondition(t, decide(t, job, snapshot), status.Failed, "Liveness probe failed: no answer")
	snapshot.Events = eventOf(pod, corev1.EventTypeNormal, "Killing", "Container "+main.Name+" failed liveness probe")
	wantCondition(t, decide(t, job, snapshot), status.Failed, "liveness probe")
	snapshot.Events = eventOf(pod, corev1.EventTypeWarning, "Evicted", "Pod ephemeral local storage usage exceeds the total limit of containers 5Mi.")
	wantCondition(t, decide(t, job, snapshot), status.Failed, "ephemeral local storage")
}

func TestWhatCannotStartFailsAtOnce(t *testing.T) {
	for phrase, report := range map[string]func(PodBuilder){
		"/trian": func(b PodBuilder) {
			exit := b.Exited(128, Epoch()).Pod.Status.ContainerStatuses[0].State.Terminated
			exit.Reason, exit.Message = "StartError", "exec: /trian: no such file"
		},
		"SysctlForbidden": func(b PodBuilder) {
			b.Pod.Status = corev1.PodStatus{Phase: corev1.PodFailed, Reason: "SysctlForbidden"}
		},
	} {
		job, snapshot, _ := reported(t, trio(jobs.RestartExitCode, jobs.RunPolicy{}), report)
		wantCondition(t, decide(t, job, snapshot), status.Failed, phrase)
	}
}

func TestAnEvictionSeenAfterTheKubeletsLastDeleteIsADisruption(t *testing.T) {
	for _, code := range []int32{0, 143} {
		job, snapshot, _ := reported(t, trio(jobs.RestartNever, jobs.RunPolicy{}), func(b PodBuilder) {
			b.Preempted(Epoch()).Exited(code, Epoch().Add(time.Second))
			b.Pod.DeletionTimestamp, b.Pod.DeletionGracePeriodSeconds = &metav1.Time{Time: Epoch().Add(3 * time.Second)}, ptr.To[int64](0)
		})
		if s := decide(t, job, snapshot).Status; s.Finished() || s.Disruptions != 1 {
			t.Errorf("exit %d: got %+v", code, s)
		}
	}
}

func TestStatusExplainsADeadNodeAndAMissingVolume(t *testing.T) {
	job, snapshot, _ := reported(t, trio("", jobs.RunPolicy{}), func(b PodBuilder) {
		b.Pod.Status.Conditions = []corev1.PodCondition{
			{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: metav1.NewTime(Epoch())},
			{Type: corev1.ContainersReady, Status: corev1.ConditionTrue},
		}
	})
	wantCondition(t, decide(t, job, snapshot), status.Reconciling, "j-master-0 on node", "stopped reporting")

	job, snapshot, pod := reported(t, trio("", jobs.RunPolicy{}), func(b PodBuilder) {
		creating := corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ContainerCreating"}}
		b.Pod.Status = corev1.PodStatus{Phase: corev1.PodPending, ContainerStatuses: []corev1.ContainerStatus{{Name: "main", State: creating}}}
	})
	if _, toExplain := jobs.NeedsEvents(job, snapshot.Children, snapshot.Now); !toExplain {
		t.Error("the events are not asked for")
	}
	snapshot.Events = eventOf(pod, corev1.EventTypeWarning, "FailedMount", `secret "keys" not found`)
	wantCondition(t, decide(t, job, snapshot), status.Reconciling, `secret "keys" not found`)
}
