//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/pytorch"
	"github.com/jobkit/jobkit/status"
)

// leavesWith is a program that works until it is told to stop, and then exits with a code.
func leavesWith(code int) string {
	return fmt.Sprintf("trap 'exit %d' TERM; echo WORKING; sleep 600 & wait", code)
}

func submitMaster(t *testing.T, master jobs.ReplicaSpec, policy jobs.RunPolicy) job {
	t.Helper()
	return submit(t, "PyTorchJob", &pytorch.Spec{ReplicaSpecs: roles{"Master": master}, RunPolicy: policy})
}

// untilStopped waits for all of a pod's containers, and fails the test if the pod is deleted.
func (j job) untilStopped(replica string) {
	j.t.Helper()
	eventually(j.t, func() error {
		if pod := j.pod(replica); pod.DeletionTimestamp != nil {
			j.t.Fatalf("%s was deleted", pod.Name)
		} else if !pods.Terminal(pod) {
			return fmt.Errorf("%s still runs", pod.Name)
		}
		return nil
	})
}

func (j job) untilPodsAre(n int) {
	j.t.Helper()
	eventually(j.t, func() error {
		if got := len(j.pods()); got != n {
			return fmt.Errorf("%s has %d pods, want %d", j.object.GetName(), got, n)
		}
		return nil
	})
}

func TestThePodThatDecidedKeepsItsLog(t *testing.T) {
	t.Parallel()
	for code, policy := range map[int]jobs.RunPolicy{0: {CleanPodPolicy: jobs.CleanRunning}, 137: {BackoffLimit: ptr.To[int32](0)}} {
		master := shell(1, fmt.Sprint("sleep 3; echo last words; exit ", code))
		master.RestartPolicy = jobs.RestartExitCode
		j := submit(t, "PyTorchJob", &pytorch.Spec{ReplicaSpecs: roles{"Master": master, "Worker": shell(1, leavesWith(0))}, RunPolicy: policy})
		j.until("end", status.Job.Finished)
		j.untilStopped("master-0")
		j.untilPodsAre(1)
		if !slices.Contains(j.logs(), "last words") {
			t.Errorf("after exit %d the log is %q", code, j.logs())
		}
	}
}

func TestASidecarHasTimeToUpload(t *testing.T) {
	t.Parallel()
	submitWith := func(script string, grace *int64) job {
		master := shell(1, "true")
		sidecar := *mainOf(shell(1, script))
		sidecar.Name = "upload"
		master.Template.Spec.Containers = append(master.Template.Spec.Containers, sidecar)
		return submitMaster(t, master, jobs.RunPolicy{CleanPodPolicy: jobs.CleanRunning, SidecarGraceSeconds: grace})
	}
	uploads, endless := submitWith("sleep 12; echo RESULT uploaded", nil), submitWith(leavesWith(0), ptr.To[int64](3))
	uploads.wantResults("uploaded")
	uploads.untilStopped("master-0")
	endless.untilIs(status.Succeeded)
	endless.untilPodsAre(0)
}

func TestADisruptionSeenLateIsNoOutcome(t *testing.T) {
	disruptions := []func(job){
		func(j job) { j.evict("master-0") },
		func(j job) { must(t, cluster.Delete(t.Context(), j.pod("master-0"))) },
	}
	var all []job
	for _, code := range []int{0, 0, 143, 143} {
		master := shell(1, leavesWith(code))
		master.Template.Finalizers = []string{"example.com/hold"}
		all = append(all, submitMaster(t, master, jobs.RunPolicy{}))
	}
	for _, j := range all {
		j.untilIs(status.Running)
		j.untilPrints("WORKING")
	}

	stopOperator(t)
	for i, j := range all {
		disruptions[i%2](j)
	}
	for _, j := range all {
		eventually(t, func() error {
			if pod := j.pod("master-0"); *pod.DeletionGracePeriodSeconds != 0 {
				return fmt.Errorf("the kubelet has not yet deleted %s", pod.Name)
			}
			return nil
		})
	}
	startOperator(t)

	for _, j := range all {
		j.until("count a disruption", func(s status.Job) bool { return s.Disruptions == 1 })
		j.wantCounts(0, 1)
	}
}

func TestAKillByTheKubeletIsNoSuccess(t *testing.T) {
	t.Parallel()
	once := jobs.RunPolicy{BackoffLimit: ptr.To[int32](0)}

	unhealthy := shell(1, leavesWith(0))
	mainOf(unhealthy).LivenessProbe = &corev1.Probe{
		ProbeHandler: corev1.ProbeHandler{Exec: &corev1.ExecAction{Command: []string{"false"}}}, TimeoutSeconds: 20, PeriodSeconds: 2, FailureThreshold: 2,
	}
	greedy := shell(1, "dd if=/dev/zero of=/big bs=1M count=20; "+leavesWith(0))
	mainOf(greedy).Resources.Limits = corev1.ResourceList{corev1.ResourceEphemeralStorage: resource.MustParse("5Mi")}
	sound := shell(1, "sleep 3")
	mainOf(sound).LivenessProbe = &corev1.Probe{ProbeHandler: corev1.ProbeHandler{Exec: &corev1.ExecAction{Command: []string{"true"}}}, TimeoutSeconds: 20}

	probed, evicted, finished := submitMaster(t, unhealthy, once), submitMaster(t, greedy, once), submitMaster(t, sound, once)
	probed.untilIs(status.Failed, "Liveness probe failed")
	evicted.untilIs(status.Failed, "Evicted")
	finished.untilIs(status.Succeeded)
}

func TestWhatCannotStartIsNotRetriedForEver(t *testing.T) {
	t.Parallel()
	for _, restart := range []jobs.RestartPolicy{jobs.RestartExitCode, jobs.RestartOnFailure} {
		mistyped := replicas(1, "busybox:dev", "pyhton")
		mistyped.RestartPolicy = restart
		submitMaster(t, mistyped, jobs.RunPolicy{}).untilIs(status.Failed, "StartError", "pyhton")

		forbidden := shell(1, "true")
		forbidden.RestartPolicy = restart
		forbidden.Template.Spec.SecurityContext = &corev1.PodSecurityContext{Sysctls: []corev1.Sysctl{{Name: "net.core.somaxconn", Value: "1024"}}}
		submitMaster(t, forbidden, jobs.RunPolicy{}).untilIs(status.Failed, "SysctlForbidden")
	}
}

func TestAContainersOwnRestartsCount(t *testing.T) {
	t.Parallel()
	master := shell(1, "exit 3")
	mainOf(master).RestartPolicy = ptr.To(corev1.ContainerRestartPolicyOnFailure)
	submitMaster(t, master, jobs.RunPolicy{BackoffLimit: ptr.To[int32](2)}).untilIs(status.Failed, "backoff limit", "code 3")
}

func TestStatusNamesAMissingVolume(t *testing.T) {
	t.Parallel()
	master := shell(1, "true")
	master.Template.Spec.Volumes = []corev1.Volume{{Name: "keys", VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: "absent"}}}}
	mainOf(master).VolumeMounts = []corev1.VolumeMount{{Name: "keys", MountPath: "/keys"}}
	submitMaster(t, master, jobs.RunPolicy{}).untilSays("FailedMount", "absent", "not found")
}

func TestStatusExplainsACrashLoop(t *testing.T) {
	t.Parallel()
	master := replicas(1, "busybox:dev", "tail", "/dev/zero")
	master.RestartPolicy = jobs.RestartOnFailure
	mainOf(master).Resources.Limits = corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("32Mi")}
	submitMaster(t, master, jobs.RunPolicy{}).untilSays("container main", "code 137", "OOMKilled", "on node n")
}

func TestAPatternMatchesWhatAProgramPrints(t *testing.T) {
	t.Parallel()
	master := shell(1, `[ "$JOB_ATTEMPT" != 0 ] || { echo "NCCL error: remote process exited"; exit 1; }`)
	mainOf(master).TerminationMessagePolicy = corev1.TerminationMessageFallbackToLogsOnError
	rule := jobs.FailureRule{MessagePatterns: []string{"NCCL error"}, Action: jobs.RestartReplica}
	s := submitMaster(t, master, jobs.RunPolicy{FailureRules: []jobs.FailureRule{rule}}).untilIs(status.Succeeded)
	if s.LastFailure == nil || !strings.Contains(s.LastFailure.Message, "NCCL error") || s.LastFailure.Node == "" {
		t.Errorf("after the recovery, the last failure is %+v", s.LastFailure)
	}
}

func TestANodeThatDiesAndComesBack(t *testing.T) {
	var all []job
	for _, restart := range []jobs.RestartPolicy{jobs.RestartNever, jobs.RestartOnFailure} {
		master := shell(1, leavesWith(0))
		master.RestartPolicy = restart
		master.Template.Spec.NodeSelector = map[string]string{corev1.LabelHostname: "n2"}
		j := submitMaster(t, master, jobs.RunPolicy{BackoffLimit: ptr.To[int32](0)})
		j.untilIs(status.Running)
		all = append(all, j)
	}

	run(t, "cluster", "power", "off", "n2")
	t.Cleanup(func() { run(t, "cluster", "power", "on", "n2") })
	for _, j := range all {
		j.untilSays("on node n2", "stopped reporting")
	}
	run(t, "cluster", "power", "on", "n2")

	replaced, restarted := all[0], all[1]
	replaced.until("run again", func(s status.Job) bool { return s.Disruptions == 1 && s.Is(status.Running) })
	replaced.wantCounts(0, 1)
	restarted.until("run again", func(s status.Job) bool {
		return s.ReplicaStatuses["Master"].Ready == 1 && restarted.pod("master-0").Status.ContainerStatuses[0].RestartCount == 1
	})
	restarted.wantCounts(0, 0)
}
