package pods_test

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs/pods"
)

func restartedAfter(name string, count, code int32, reason string) edit {
	last := &corev1.ContainerStateTerminated{ExitCode: code, Reason: reason, FinishedAt: metav1.NewTime(noon)}
	return container(corev1.ContainerStatus{Name: name, RestartCount: count, LastTerminationState: corev1.ContainerState{Terminated: last}})
}

func restartsOnFailure(p *corev1.Pod) { p.Spec.RestartPolicy = corev1.RestartPolicyOnFailure }

func TestWhichRestartsCount(t *testing.T) {
	ownPolicy := func(p *corev1.Pod) {
		p.Spec.Containers[1].RestartPolicy = ptr.To(corev1.ContainerRestartPolicyOnFailure)
	}
	for name, c := range map[string]struct {
		pod               *corev1.Pod
		restarts          int32
		crashed, rebooted bool
	}{
		"no pod":                       {nil, 0, false, false},
		"the pod's policy":             {podWith(restartsOnFailure, restartedAfter("main", 2, 1, "Error")), 2, true, false},
		"the container's own":          {podWith(ownPolicy, restartedAfter("main", 2, 1, "Error")), 2, true, false},
		"a native sidecar under Never": {podWith(restartedAfter("logs", 2, 1, "Error")), 0, false, false},
		"a crash, and then a reboot":   {podWith(restartsOnFailure, restartedAfter("main", 2, 255, "Unknown")), 1, false, true},
		"a program's own 255":          {podWith(restartsOnFailure, restartedAfter("main", 1, 255, "Error")), 1, true, false},
		"an init container run again":  {podWith(restartsOnFailure, restartedAfter("fetch", 1, 0, "Completed"), restartedAfter("main", 1, 255, "Unknown")), 0, false, true},
	} {
		_, crashed := pods.LastCrash(c.pod)
		_, rebooted := pods.Rebooted(c.pod)
		if restarts := pods.Restarts(c.pod); restarts != c.restarts || crashed != c.crashed || rebooted != c.rebooted {
			t.Errorf("%s: %d restarts, crashed: %t, rebooted: %t", name, restarts, crashed, rebooted)
		}
	}
}

func TestTheKubeletMayTryACommandThreeTimes(t *testing.T) {
	for restarts, want := range []bool{false, false, true} {
		result, ended := pods.Ending(podWith(restartsOnFailure, restartedAfter("main", int32(restarts), 128, "StartError")), "main")
		if ended != want || result.CannotStart != want {
			t.Errorf("after %d restarts: got %+v", restarts, result)
		}
	}
}

// After the kubelet's last delete, only the generation that it reported shows which came first.
func TestADeleteThatIsSeenLate(t *testing.T) {
	for observed, want := range map[int64]pods.Outcome{1: pods.Success, 2: pods.Disruption} {
		pod := podWith(exit("main", 0, "Completed"))
		pod.Generation, pod.Status.ObservedGeneration, pod.Status.Phase = 2, observed, corev1.PodSucceeded
		pod.DeletionTimestamp, pod.DeletionGracePeriodSeconds = &metav1.Time{Time: noon.Add(2 * time.Second)}, ptr.To[int64](0)
		if result, _ := pods.Ending(pod, "main"); result.Outcome != want {
			t.Errorf("at generation %d: got %+v", observed, result)
		}
	}
}

func TestOnlyAnEventOfThisRunIsAKill(t *testing.T) {
	pod := podWith(exit("main", 0, "Completed"))
	pod.UID = "this"
	pod.Status.ContainerStatuses[0].RestartCount = 1
	pod.Status.ContainerStatuses[0].State.Terminated.StartedAt = metav1.NewTime(noon.Add(-time.Hour))
	for name, c := range map[string]struct {
		edit func(*corev1.Event)
		want pods.Outcome
	}{
		"a probe":           {func(*corev1.Event) {}, pods.Failure},
		"node pressure":     {func(e *corev1.Event) { e.Reason, e.Message = "Evicted", "The node was low on resource: memory." }, pods.Disruption},
		"another container": {func(e *corev1.Event) { e.Message = "Container proxy failed liveness probe" }, pods.Success},
		"an earlier pod":    {func(e *corev1.Event) { e.InvolvedObject.UID = "earlier" }, pods.Success},
		"an earlier run":    {func(e *corev1.Event) { e.LastTimestamp.Time = noon.Add(-2 * time.Hour) }, pods.Success},
		"after the exit":    {func(e *corev1.Event) { e.LastTimestamp.Time = noon.Add(time.Second) }, pods.Success},
	} {
		event := corev1.Event{
			InvolvedObject: corev1.ObjectReference{UID: pod.UID}, LastTimestamp: metav1.NewTime(noon),
			Reason: "Killing", Message: "Container main failed liveness probe, will be restarted",
		}
		c.edit(&event)
		if result, _ := pods.Ending(pod, "main", event); result.Outcome != c.want {
			t.Errorf("%s: got %+v", name, result)
		}
	}
}

func TestASlowStartWithNoEventsNamesWhatThePodMounts(t *testing.T) {
	pod := podWith(waiting("main", "ContainerCreating", ""))
	pod.Status.Phase, pod.Status.StartTime = corev1.PodPending, &metav1.Time{Time: noon}
	pod.Spec.Volumes = []corev1.Volume{
		{VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "keys"}}},
		{VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "extra", Optional: ptr.To(true)}}},
	}
	if why, wait := pods.SlowStart(pod, noon.Add(time.Second)); why != "" || wait != 4*time.Second {
		t.Errorf("after a second: %q, and a wait of %s", why, wait)
	}
	if why, _ := pods.SlowStart(pod, noon.Add(5*time.Second)); !strings.HasSuffix(why, "it mounts Secret keys") {
		t.Errorf("got %q", why)
	}
}
