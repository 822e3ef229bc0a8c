//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

// torchRuntime takes a pod's spec.
const torchRuntime = `
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainingRuntime
metadata: {name: r}
spec:
  mlPolicy: {torch: {}}
  template:
    spec:
      replicatedJobs:
      - name: node
        template:
          metadata:
            labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}
          spec:
            template: {spec: %s}
`

// mpiRuntime takes a run policy, and the specs of a node's pod and of the launcher's.
const mpiRuntime = `
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainingRuntime
metadata: {name: r}
spec:
  mlPolicy:
    mpi: {numProcPerNode: 2, mpiImplementation: OpenMPI, sshAuthMountPath: /root/.ssh}
  template:
    metadata:
      annotations: {jobkit/run-policy: %q}
    spec:
      network: {publishNotReadyAddresses: true}
      successPolicy: {operator: All, targetReplicatedJobs: [launcher]}
      replicatedJobs:
      - name: node
        template: {spec: {template: {spec: %s}}}
      - name: launcher
        dependsOn: [{name: node, status: Ready}]
        template:
          metadata:
            labels: {trainer.kubeflow.org/trainjob-ancestor-step: trainer}
          spec:
            template: {spec: %s}
`

// A trainJob is a TrainJob of two nodes. Its methods as a job are about its JobSet.
type trainJob struct {
	job
	shared shared
}

func nodePod(role jobs.ReplicaSpec) string {
	mainOf(role).Name = "node"
	return asJSON(role.Template.Spec)
}

func submitTorch(t *testing.T, policy string, command ...string) trainJob {
	t.Helper()
	all := roles{"node": withFramework(1, "pytorch-cpu", command...)}
	folder := share(t, all)
	namespace := newNamespace(t)
	cluster.CreateYAML(t, namespace, fmt.Sprintf(torchRuntime, nodePod(all["node"])))
	patch := fmt.Sprintf("{manager: example.com/recovery, trainingRuntimeSpec: {template: {metadata: {annotations: {jobkit/run-policy: %q}}}}}", policy)
	return trainJob{submitTrainJob(t, namespace, "{}", "trainer: {numNodes: 2, numProcPerNode: 1}, runtimePatches: ["+patch+"]"), folder}
}

func submitTrainJob(t *testing.T, namespace, labels, fields string) job {
	t.Helper()
	const text = "{apiVersion: trainer.kubeflow.org/v1alpha1, kind: TrainJob, metadata: {name: j, labels: %s}, spec: {runtimeRef: {name: r, kind: TrainingRuntime}, %s}}"
	object := &unstructured.Unstructured{}
	must(t, yaml.Unmarshal(fmt.Appendf(nil, text, labels, fields), object))
	object.SetNamespace(namespace)
	// Trainer's webhook finds the runtime once its cache has it.
	eventually(t, func() error { return cluster.Create(t.Context(), object, client.FieldValidation("Strict")) })

	set := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "jobset.x-k8s.io/v1alpha2", "kind": "JobSet"}}
	eventually(t, func() error { return cluster.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: "j"}, set) })
	return job{t, set}
}

// untilTrainJobIs waits for a condition of the TrainJob itself, with each of the phrases in its message.
func (j job) untilTrainJobIs(condition string, phrases ...string) {
	j.t.Helper()
	namespace := j.object.GetNamespace()
	if err := try("kubectl", "-n", namespace, "wait", "--timeout=5m", "--for=condition="+condition, "trainjob/j"); err != nil {
		j.t.Fatalf("%v\n%s\n%.6000s", err, asJSON(j.status()), strings.Join(j.logsButSteps(), "\n"))
	}
	message := run(j.t, "kubectl", "-n", namespace, "get", "trainjob/j", "-o", `jsonpath={.status.conditions[?(@.type=="`+condition+`")].message}`)
	if !containsAll(message, phrases) {
		j.t.Errorf("want %q in the TrainJob's message: %s", phrases, message)
	}
}

func (j job) untilTrainJobHasEvent(phrases ...string) {
	j.t.Helper()
	eventually(j.t, func() error {
		if events := run(j.t, "kubectl", "-n", j.object.GetNamespace(), "events", "--for=trainjob/j"); !containsAll(events, phrases) {
			return fmt.Errorf("want %q in the TrainJob's events:\n%s", phrases, events)
		}
		return nil
	})
}

func (j trainJob) untilStarts(count int) {
	j.t.Helper()
	j.until(fmt.Sprint("start ", count), func(status.Job) bool { return len(j.shared.numbers("starts")) >= count })
}

func TestTrainerWithTorch(t *testing.T) {
	t.Run("a warm restart in place", func(t *testing.T) {
		j := submitTorch(t, "{restartInPlace: true, warmStart: true}", "torchrun", "/opt/weights.py", "40")
		j.shared.touch("hold")
		j.untilStarts(1)
		learner(j).untilWarm()
		first := j.uids()
		j.shared.touch("crash")
		must(t, os.Remove(filepath.Join(j.shared.path, "hold")))
		j.untilStarts(2)
		j.wantNewPods(first, 0)
		j.untilTrainJobIs("Complete")
		j.untilTrainJobHasEvent("rank 1", "ValueError")
		if logs := strings.Join(j.logsButSteps(), "\n"); strings.Count(logs, "warm with the seed") != 2 {
			t.Errorf("the second start was not warm:\n%s", logs)
		}
	})

	t.Run("a hang restarts it, and then the culprit fails it", func(t *testing.T) {
		const policy = `{backoffLimit: 1, progressDeadlineSeconds: 5, progressWarmupSeconds: 20, progressPattern: '^step (?P<step>\d+)'}`
		j := submitTorch(t, policy, "torchrun", "/opt/faults.py")
		j.untilStarts(1)
		j.shared.touch("sleep-1")
		j.untilStarts(2)
		j.untilTrainJobHasEvent("no progress")
		j.shared.touch("raise-1")
		j.untilTrainJobIs("Failed", "rank 1", "j-node-0-1", "ValueError")
	})

	t.Run("a node that fails its start check is avoided", func(t *testing.T) {
		t.Parallel()
		const policy = `{backoffLimit: 0, avoidNodes: {}, startCheck: {command: [sh, -c, "[ $HOSTNAME != j-node-0-1 ] || ! mkdir /shared/failed"]}}`
		j := submitTorch(t, policy, "sleep", "3")
		j.untilTrainJobIs("Complete")
		bad := j.status().BadNodes
		if len(bad) != 1 {
			t.Fatalf("the bad nodes are %v", bad)
		}
		for _, pod := range j.pods() {
			if pod.Status.Phase == corev1.PodSucceeded && pod.Spec.NodeName == bad[0].Name {
				t.Errorf("%s ran on %s again", pod.Name, bad[0].Name)
			}
		}
	})

	t.Run("an invalid policy fails it", func(t *testing.T) {
		t.Parallel()
		j := submitTorch(t, "{restartInPlaec: true}", "true")
		j.untilTrainJobHasEvent("restartInPlaec")
		j.untilTrainJobIs("Failed", "jobkit/run-policy", "restartInPlaec")
	})
}

// sshd takes the job's key for the host's too. Trainer mounts that for a group to read, which root's ssh refuses.
const sshd = "mkdir -p /run/sshd && install -m 600 /root/.ssh/id_rsa /run/key && exec /usr/sbin/sshd -De -h /run/key -o StrictModes=no"

func submitMPI(t *testing.T, namespace, labels, policy string, command ...string) trainJob {
	t.Helper()
	all := roles{
		"node":     oneShare(replicas(1, "trainer:dev", "sh", "-c", sshd)),
		"launcher": oneShare(replicas(1, "trainer:dev", command...)),
	}
	folder := share(t, all)
	cluster.CreateYAML(t, namespace, fmt.Sprintf(mpiRuntime, policy, nodePod(all["node"]), nodePod(all["launcher"])))
	return trainJob{submitTrainJob(t, namespace, labels, "trainer: {numNodes: 2}"), folder}
}

func TestTrainerWithMPI(t *testing.T) {
	t.Parallel()
	const mpirun = `install -m 600 /root/.ssh/id_rsa /tmp/key && exec mpirun --allow-run-as-root --mca plm_rsh_args "-i /tmp/key -o StrictHostKeyChecking=no -o ConnectionAttempts=10" `

	t.Run("under Kueue", func(t *testing.T) {
		t.Parallel()
		namespace := newNamespace(t)
		cluster.CreateYAML(t, "", trainerQuota)
		cluster.CreateYAML(t, namespace, `{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: team}, spec: {clusterQueue: trainer}}`)
		j := submitMPI(t, namespace, "{kueue.x-k8s.io/queue-name: team}", "{}", "sh", "-c", mpirun+"/opt/allreduce-debian")
		j.untilTrainJobIs("Complete")
		j.wantPrinted(results("j", 2, " gpus=unset", "node-0-0", "node-0-1"))
		if node := j.pod("launcher-0-0").Spec.NodeSelector[corev1.LabelHostname]; node != "n1" {
			t.Errorf("the launcher lacks its flavor's node selector: %q", node)
		}
	})

	t.Run("a restart in place", func(t *testing.T) {
		t.Parallel()
		j := submitMPI(t, newNamespace(t), "{}", "{restartInPlace: true}", "sh", "-c", mpirun+"/opt/resume-debian 0")
		j.until("take steps", func(status.Job) bool { return len(j.shared.numbers("checkpoint")) > 0 })
		first := j.uids()
		j.shared.touch("crash")
		j.until("start again", func(status.Job) bool { return len(j.shared.numbers("starts")) > 2 })
		j.wantNewPods(first, 0)
		j.shared.touch("finish")
		j.untilTrainJobIs("Complete")
	})
}

const trainerQuota = `
{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: for-trainer}, spec: {nodeLabels: {kubernetes.io/hostname: n1}}}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: trainer}
spec:
  namespaceSelector: {}
  resourceGroups:
  - coveredResources: [cpu]
    flavors: [{name: for-trainer, resources: [{name: cpu, nominalQuota: 400m}]}]
`
