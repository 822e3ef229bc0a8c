//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/mpi"
	"github.com/jobkit/jobkit/pytorch"
	"github.com/jobkit/jobkit/status"
)

// A shared folder is /shared in a job's pods, on any node.
type shared struct {
	testing.TB
	path string
}

func share(tb testing.TB, all roles) shared {
	tb.Helper()
	path, err := os.MkdirTemp(filepath.Join(cache, "cluster"), "shared-")
	must(tb, err)
	tb.Cleanup(func() { _ = os.RemoveAll(path) }) // a pod may still write to it
	for name, role := range all {
		spec := &role.Template.Spec
		spec.Volumes = append(spec.Volumes, corev1.Volume{Name: "shared", VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: path}}})
		mainOf(role).VolumeMounts = append(mainOf(role).VolumeMounts, corev1.VolumeMount{Name: "shared", MountPath: "/shared"})
		all[name] = role
	}
	return shared{tb, path}
}

func (s shared) touch(name string) { must(s, os.WriteFile(filepath.Join(s.path, name), nil, 0o600)) }

// numbers are those in a file, or none if it is missing.
func (s shared) numbers(name string) []int {
	text, _ := os.ReadFile(filepath.Join(s.path, name))
	var numbers []int
	for _, word := range strings.Fields(string(text)) {
		number, err := strconv.Atoi(word)
		must(s, err)
		numbers = append(numbers, number)
	}
	return numbers
}

func (j job) uids() map[string]types.UID {
	uids := map[string]types.UID{}
	for _, pod := range j.pods() {
		uids[pod.Name] = pod.UID
	}
	return uids
}

func (j job) wantNewPods(before map[string]types.UID, want int) {
	j.t.Helper()
	var made []string
	for name, uid := range j.uids() {
		if before[name] != uid {
			made = append(made, name)
		}
	}
	if len(made) != want {
		j.t.Errorf("want %d new pods, got %q", want, made)
	}
}

// onNode has a role like a node best.
func onNode(role jobs.ReplicaSpec, node string) jobs.ReplicaSpec {
	term := corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: corev1.LabelHostname, Operator: corev1.NodeSelectorOpIn, Values: []string{node}}}}
	role.Template.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{
		PreferredDuringSchedulingIgnoredDuringExecution: []corev1.PreferredSchedulingTerm{{Weight: 100, Preference: term}},
	}}

	return role
}

// A trainer is a job that runs resume.py or resume.c.
type trainer struct {
	job
	shared shared
	// ranks is how many it has, and lost how many of its pods are on the node that dies.
	ranks, lost int
}

// untilResumed waits until the program has started after so many restarts, and has taken some steps since.
func (r trainer) untilResumed(restarts int) {
	r.t.Helper()
	r.until(fmt.Sprint("take steps after restart ", restarts), func(s status.Job) bool {
		starts, checkpoint := r.shared.numbers("starts"), r.shared.numbers("checkpoint")
		return s.Is(status.Running) && len(starts) >= 2*(restarts+1) && len(checkpoint) > 0 && checkpoint[0] > starts[len(starts)-1]+10
	})
	starts := r.shared.numbers("starts")
	if len(starts) != 2*(restarts+1) || starts[2*restarts] != restarts || (restarts > 0 && starts[2*restarts+1] <= starts[2*restarts-1]) {
		r.t.Fatalf("%s started at these restarts and steps: %v\n%s", r.object.GetName(), starts, asJSON(r.status()))
	}
}

func TestTrainingResumesAfterACrashAHangAndALostNode(t *testing.T) {
	policy := jobs.RunPolicy{
		OnFailure: jobs.RestartJob, RestartInPlace: true, ProgressDeadlineSeconds: ptr.To[int64](20),
		AvoidNodes: &jobs.NodePolicy{StrictAfter: ptr.To[int32](3)},
	}
	torchRole := func(node string) jobs.ReplicaSpec {
		return onNode(withFramework(1, "pytorch-cpu", "torchrun", "/opt/resume.py"), node)
	}
	torch := &pytorch.Spec{NprocPerNode: ptr.To(intstr.FromString("1")), RunPolicy: policy, ReplicaSpecs: roles{"Master": torchRole("n1"), "Worker": torchRole("n2")}}
	folder := share(t, torch.ReplicaSpecs)
	all := []trainer{{newJob(t, newNamespace(t), "PyTorchJob", "torchrun", torch).create(), folder, 2, 1}}
	for _, transport := range []mpi.Transport{mpi.Exec, mpi.SSH} {
		spec := debian.spec(2, transport)
		spec.SlotsPerWorker = nil
		spec.RunPolicy = policy
		spec.RunPolicy.ProgressPattern = `^step (?P<step>\d+)`
		mainOf(spec.ReplicaSpecs["Launcher"]).Command = []string{"mpirun", "/opt/resume-debian", "$(JOB_RESTARTS)"}
		spec.ReplicaSpecs = roles{"Launcher": onNode(spec.ReplicaSpecs["Launcher"], "n1"), "Worker": onNode(spec.ReplicaSpecs["Worker"], "n2")}
		folder := share(t, spec.ReplicaSpecs)
		all = append(all, trainer{newJob(t, newNamespace(t), "MPIJob", strings.ToLower(string(transport)), spec).create(), folder, 2, 2})
	}

	first := map[string]map[string]types.UID{}
	for _, r := range all {
		r.untilResumed(0)
		first[r.object.GetName()] = r.uids()
	}
	for i, trouble := range []string{"crash", "hang"} {
		for _, r := range all {
			r.shared.touch(trouble)
		}
		for _, r := range all {
			r.untilResumed(i + 1)
			r.wantCounts(int32(i+1), 0)
			r.wantNewPods(first[r.object.GetName()], 0)
			if message := r.status().LastFailure.Message; strings.Contains(message, status.ReasonNoProgress) != (trouble == "hang") {
				t.Errorf("after a %s, the last failure is %q", trouble, message)
			}
		}
	}

	run(t, "cluster", "power", "off", "n2")
	t.Cleanup(func() {
		run(t, "cluster", "power", "on", "n2")
		run(t, "kubectl", "wait", "--for=condition=Ready", "--timeout=3m", "node/n2")
	})
	for _, r := range all {
		r.untilResumed(3)
		r.wantNewPods(first[r.object.GetName()], r.lost)
		r.shared.touch("finish")
		s := r.untilIs(status.Succeeded)
		r.wantCounts(2, 1)
		checkpoint := r.shared.numbers("checkpoint")
		if checkpoint[1] != checkpoint[0]*r.ranks*(r.ranks+1)/2 || s.Progress.Step != int64(checkpoint[0]) || s.BadNodes[0].Name != "n2" {
			t.Errorf("the checkpoint has the step and sum %v, and status is %s", checkpoint, asJSON(s))
		}
	}
}

func TestTheSupervisor(t *testing.T) {
	inPlace := jobs.RunPolicy{OnFailure: jobs.RestartJob, RestartInPlace: true}
	t.Run("is a small and sound process 1 under Pod Security", func(t *testing.T) {
		t.Parallel()
		// The first attempt leaves an orphan that has exited, and one in a session of its own that ignores SIGTERM.
		role := restricted(shell(1, `
			if [ $(JOB_ATTEMPT) = 0 ]; then (true &); (trap '' TERM; setsid sleep 600 &); seq 200000 >&2; sleep 2; exit 1; fi
			echo RESULT left=$(ps -o stat,comm | grep -c -e '^Z' -e sleep); grep VmHWM /proc/1/status`))
		mainOf(role).SecurityContext.ReadOnlyRootFilesystem = ptr.To(true)
		j := newJob(t, restrictedNamespace(t), "PyTorchJob", "j", &pytorch.Spec{RunPolicy: inPlace, ReplicaSpecs: roles{"Master": role}}).create()
		j.wantResults("left=0")
		logs := j.logs()
		var kibibytes int
		if _, err := fmt.Sscanf(logs[len(logs)-1], "VmHWM: %d kB", &kibibytes); err != nil || j.status().InPlace.Restarts != 1 {
			t.Errorf("the log ends in %q: %v", logs[len(logs)-1], err)
		}
		t.Logf("the supervisor's peak was %.1f MiB resident", float64(kibibytes)/1024)
	})
	t.Run("passes a fatal exit on to the rules and the pod", func(t *testing.T) {
		t.Parallel()
		policy := inPlace
		policy.FailureRules = []jobs.FailureRule{{ExitCodes: []int32{42}, MessagePatterns: []string{"bad data"}, Action: jobs.FailJob}}
		j := submitMaster(t, shell(1, "echo bad data; exit 42"), policy)
		j.untilIs(status.Failed, "code 42", "failure rule 0 matched")
		eventually(t, func() error {
			if exit := j.pod("master-0").Status.ContainerStatuses[0].State.Terminated; exit == nil || exit.ExitCode != 42 {
				return fmt.Errorf("the container's exit is %v", exit)
			}
			return nil
		})
	})
	t.Run("tells of a kill for memory", func(t *testing.T) {
		t.Parallel()
		policy := inPlace
		policy.FailureRules = []jobs.FailureRule{{OutOfMemory: true, Action: jobs.FailJob}}
		submitMaster(t, fixture.Limited(shell(1, "exec tail /dev/zero"), "memory", "64Mi"), policy).untilIs(status.Failed, "OOMKilled")
	})
	t.Run("fails a job whose command does not exist", func(t *testing.T) {
		t.Parallel()
		submitMaster(t, replicas(1, "busybox:dev", "trian"), inPlace).untilIs(status.Failed, "trian")
	})
	t.Run("matches a pattern without showing the output", testAPatternInThePod)
	t.Run("lets torchrun's ranks finish a long checkpoint", testALongCheckpoint)
	t.Run("runs the preStop hook at a restart", testAPreStopHook)
	t.Run("leaves a shell's program its grace period on deletion", testAShellsGracePeriod)
	t.Run("restarts a JobSet, also for a lost pod", testAJobSetInPlace)
}

func TestARestartInPlaceOutlastsTheOperator(t *testing.T) {
	spec := crashers(2)
	folder := share(t, spec.ReplicaSpecs)
	j := submit(t, "PyTorchJob", spec)
	folder.untilStarted(0, 2)
	first := j.uids()
	stopOperator(t)
	folder.touch("crash")
	startOperator(t)
	folder.untilStarted(1, 2)
	j.wantCounts(1, 0)
	j.wantNewPods(first, 0)
}

const inPlaceSet = `
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata: {name: j}
spec:
  failurePolicy: {maxRestarts: 2, restartStrategy: InPlaceRestart}
  replicatedJobs:
  - name: rank
    replicas: 2
    template:
      spec:
        parallelism: 2
        completions: 2
        template:
          spec:
            restartPolicy: Never
            containers:
            - name: main
              image: busybox:dev
              command: [sh, -c]
              args:
              - |
                echo attempt $JOB_RESTARTS
                [ $JOB_RESTARTS = 2 ] && exit 0
                [ $JOB_RESTARTS$HOSTNAME = 0j-rank-1-1 ] && sleep 15 && exit 1
                exec sleep 600
`

func testAJobSetInPlace(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	cluster.CreateYAML(t, namespace, inPlaceSet)
	kubectl := func(args ...string) string { return run(t, "kubectl", append([]string{"-n", namespace}, args...)...) }
	await := func(want string) {
		eventually(t, func() error {
			if got := kubectl("get", "jobset/j", "-o", "jsonpath={.status.lifecycle.conditions[-1].type} {.status.restarts} {.status.restartsCountTowardsMax}"); got != want {
				return fmt.Errorf("the set's state and restarts are %q", got)
			}
			return nil
		})
	}
	await("Running 1 1")
	time.Sleep(time.Second) // for the shells to print
	kubectl("delete", "pods", "-l", "job-name=j-rank-0,batch.kubernetes.io/job-completion-index=0")
	await("Succeeded 2 2")
	logs := kubectl("logs", "-l", "job-name")
	printed := map[string]int{}
	for line := range strings.SplitSeq(logs, "\n") {
		printed[line]++
	}
	if printed["attempt 0"] != 3 || printed["attempt 1"] != 3 || printed["attempt 2"] != 4 {
		t.Errorf("the four pods printed:\n%s", logs)
	}
}
