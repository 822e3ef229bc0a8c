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
	"github.com/jobkit/jobkit/mpi"
	"github.com/jobkit/jobkit/pytorch"
	"github.com/jobkit/jobkit/status"
)

// gated is a program that works until the test lets it finish.
const gated = "trap 'exit 143' TERM; until [ -e /tmp/done ]; do sleep 1; done"

func (j job) finish(replica string) {
	j.t.Helper()
	run(j.t, "kubectl", "-n", j.object.GetNamespace(), "exec", j.pod(replica).Name, "-c", "main", "--", "touch", "/tmp/done")
}

func cpus(amount string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(amount)}
}

// oneShare makes each replica ask for a tenth of a CPU, the unit of the queues here.
func oneShare(role jobs.ReplicaSpec) jobs.ReplicaSpec {
	mainOf(role).Resources.Requests = cpus("100m")
	return role
}

// threeShares is a job that ends when the test lets its master finish.
func threeShares() *pytorch.Spec {
	return &pytorch.Spec{
		ReplicaSpecs: roles{"Master": oneShare(shell(1, gated)), "Worker": oneShare(shell(2, gated))},
		RunPolicy:    jobs.RunPolicy{CleanPodPolicy: jobs.CleanRunning, BackoffLimit: ptr.To[int32](0)},
	}
}

func (j job) wantNoPodPlaced() {
	j.t.Helper()
	for _, pod := range j.pods() {
		if pod.Spec.NodeName != "" {
			j.t.Errorf("%s has a node before its turn", pod.Name)
		}
	}
}

const kueueQuota = `
{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: second-node}, spec: {nodeLabels: {kubernetes.io/hostname: n2}}}
---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: urgent}, value: 100}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: four-shares}
spec:
  namespaceSelector: {}
  preemption: {withinClusterQueue: LowerPriority}
  resourceGroups:
  - coveredResources: [cpu]
    flavors: [{name: second-node, resources: [{name: cpu, nominalQuota: 400m}]}]
`

func TestKueueAdmitsPreemptsResumesAndReleases(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	cluster.CreateYAML(t, "", kueueQuota)
	cluster.CreateYAML(t, namespace, `{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: team}, spec: {clusterQueue: four-shares}}`)
	enqueue := func(name string, labels map[string]string) job {
		j := newJob(t, namespace, "PyTorchJob", name, threeShares())
		labels["kueue.x-k8s.io/queue-name"] = "team"
		j.object.SetLabels(labels)
		return j.create()
	}

	ordinary := enqueue("ordinary", map[string]string{})
	ordinary.untilIs(status.Running)
	if selector := ordinary.pod("worker-1").Spec.NodeSelector; selector[corev1.LabelHostname] != "n2" {
		t.Errorf("the pod lacks its flavor's node selector: %v", selector)
	}

	urgent := enqueue("urgent", map[string]string{"kueue.x-k8s.io/priority-class": "urgent"})
	urgent.untilIs(status.Running)
	ordinary.untilIs(status.Suspended)
	ordinary.untilPodsAre(0)

	urgent.finish("master-0")
	urgent.untilIs(status.Succeeded)
	ordinary.untilIs(status.Running)
	ordinary.finish("master-0")
	ordinary.untilIs(status.Succeeded)
	ordinary.wantCounts(0, 0)

	// Kueue knows MPIJob as v2beta1 alone. This one has no transport, so it gets that version's.
	spec := debian.spec(2, "")
	for name, role := range spec.ReplicaSpecs {
		// Kueue's pod webhook leaves such a pod alone only if it knows the pod's owner.
		role.Template.Labels = map[string]string{"kueue.x-k8s.io/queue-name": "team"}
		spec.ReplicaSpecs[name] = oneShare(role)
	}
	ranks := newJob(t, namespace, "MPIJob", "ranks", spec)
	ranks.object.SetAPIVersion("kubeflow.org/v2beta1")
	ranks.object.SetLabels(map[string]string{"kueue.x-k8s.io/queue-name": "team"})
	ranks.create().wantResults(results("ranks", 2, " gpus=unset", workers(2)...)...)
	if labels := ranks.pod("launcher").Labels; labels["kueue.x-k8s.io/managed"] != "" {
		t.Errorf("Kueue has queued the launcher again: %v", labels)
	}
	if selector := ranks.pod("launcher").Spec.NodeSelector; selector[corev1.LabelHostname] != "n2" {
		t.Errorf("the launcher lacks its flavor's node selector: %v", selector)
	}
	run(t, "kubectl", "wait", "--timeout=2m", "--for=jsonpath={.status.flavorsUsage[0].resources[0].total}=0", "clusterqueue/four-shares")
}

// volcanoQueue makes a queue with room for a number of shares, and returns the policy that uses it.
func volcanoQueue(t *testing.T, name string, shares int) *jobs.SchedulingPolicy {
	t.Helper()
	cluster.CreateYAML(t, "", fmt.Sprintf(`{apiVersion: scheduling.volcano.sh/v1beta1, kind: Queue, metadata: {name: %s}, spec: {weight: 1, capability: {cpu: %d00m}}}`, name, shares))
	run(t, "kubectl", "patch", "queues.scheduling.volcano.sh", name, "--subresource=status", "--type=merge", "-p", `{"status": {"state": "Open"}}`)
	return &jobs.SchedulingPolicy{Queue: name}
}

// takeTurns submits two jobs of which the queue holds only one, and lets each finish when it runs.
func takeTurns(t *testing.T, kind string, spec any, leader string) {
	t.Helper()
	namespace := newNamespace(t)
	both := []job{newJob(t, namespace, kind, "a", spec).create(), newJob(t, namespace, kind, "b", spec).create()}
	both[0].until("let either run", func(s status.Job) bool { return s.Is(status.Running) || both[1].status().Is(status.Running) })
	if !both[0].status().Is(status.Running) {
		slices.Reverse(both)
	}
	both[1].wantNoPodPlaced()
	for _, j := range both {
		j.untilIs(status.Running)
		j.finish(leader)
		j.untilIs(status.Succeeded)
	}
}

func TestVolcano(t *testing.T) {
	useFlags(t, "--gang-scheduler-name=volcano")

	t.Run("gangs take turns", func(t *testing.T) {
		t.Parallel()
		spec := threeShares()
		spec.RunPolicy.SchedulingPolicy = volcanoQueue(t, "turns", 4)
		takeTurns(t, "PyTorchJob", spec, "master-0")
	})
	t.Run("workers are not let in without room for their launcher", func(t *testing.T) {
		t.Parallel()
		spec := &mpi.Spec{ReplicaSpecs: roles{"Launcher": oneShare(shell(1, gated)), "Worker": oneShare(shell(2, gated))}}
		spec.RunPolicy = jobs.RunPolicy{CleanPodPolicy: jobs.CleanRunning, SchedulingPolicy: volcanoQueue(t, "launchers", 4)}
		takeTurns(t, "MPIJob", spec, "launcher")
	})
	t.Run("a full queue takes a replacement, also beside a pod that has succeeded", func(t *testing.T) {
		t.Parallel()
		spec := threeShares()
		spec.RunPolicy.SchedulingPolicy = volcanoQueue(t, "full", 3)
		j := submit(t, "PyTorchJob", spec)
		replace := func(disruptions, ready int32) {
			j.evict("worker-0")
			j.until("have a replacement", func(s status.Job) bool {
				return s.Disruptions == disruptions && s.Is(status.Running) && s.ReplicaStatuses["Worker"].Ready == ready
			})
		}
		j.untilIs(status.Running)
		replace(1, 2)
		j.finish("worker-1")
		j.untilStopped("worker-1")
		replace(2, 1)
	})
	t.Run("the operator that is made of primitives runs MPI in a gang, and restarts it in place", func(t *testing.T) {
		t.Parallel()
		const hub = "10.99.0.1:8092"
		runExample(t, "primitives", "mpirun-operator", supervisorFlag, "--supervisor-url=http://"+hub, "--supervisor-bind-address="+hub)
		spec := &map[string]any{"image": "trainer:dev", "command": []string{"sh", "-c", `mpirun /opt/allreduce-debian && { [ "$JOB_ATTEMPT" = 1 ] || exit 137; }`}, "workers": 2}
		j := newJob(t, newNamespace(t), "MPIRun", "j", spec)
		j.object.SetAPIVersion("hpc.example.com/v1")
		j.create().untilIs("Complete")
		if logs := strings.Join(j.logs(), "\n"); strings.Count(logs, "size=2 sum=3") != 4 {
			t.Errorf("one launcher must have run two attempts, and printed:\n%s", logs)
		}
	})
}

func TestSchedulerPluginsPlacesAGangWholeOrNotAtAll(t *testing.T) {
	useFlags(t, "--gang-scheduler-name=scheduler-plugins")
	const room = "scheduler-plugins.example.com/room"
	spec := threeShares()
	master := spec.ReplicaSpecs["Master"]
	master.Template.Spec.NodeSelector = map[string]string{room: "yes"}
	spec.ReplicaSpecs["Master"] = master
	j := submit(t, "PyTorchJob", spec)
	j.untilPodsAre(3)
	run(t, "kubectl", "-n", j.object.GetNamespace(), "wait", "--timeout=2m", "--for=condition=PodScheduled=False", "pod/j-master-0")
	j.wantNoPodPlaced()

	run(t, "kubectl", "label", "node", "n1", room+"=yes")
	t.Cleanup(func() { run(t, "kubectl", "label", "node", "n1", room+"-") })
	j.untilIs(status.Running)
	j.evict("worker-0")
	j.until("have a replacement", func(s status.Job) bool { return s.Disruptions == 1 && s.ReplicaStatuses["Worker"].Ready == 2 })
	if scheduler := j.pod("worker-0").Spec.SchedulerName; scheduler != "scheduler-plugins-scheduler" {
		t.Errorf("the scheduler is %s", scheduler)
	}
	j.finish("master-0")
	j.untilIs(status.Succeeded)
}
