//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/status"
)

// podGroupYAML has room for one experiment of four pods. Its rollout workers start only once its head is ready.
var podGroupYAML = `
{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: first-node}, spec: {nodeLabels: {kubernetes.io/hostname: n1}}}
---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: WorkloadPriorityClass, metadata: {name: deadline}, value: 100}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: experiments}
spec:
  namespaceSelector: {}
  preemption: {withinClusterQueue: LowerPriority}
  resourceGroups:
  - coveredResources: [cpu]
    flavors: [{name: first-node, resources: [{name: cpu, nominalQuota: 50m}]}]
---
apiVersion: rl.example.com/v1
kind: Runtime
metadata: {name: queued}
checkpoints: {accessModes: [ReadWriteMany], resources: {requests: {storage: 1Mi}}}
templates:
  Head: &plain
    spec:
      containers: [{name: main, image: "busybox:dev", command: [sh, -c, "` + gated + `"], resources: {requests: {cpu: 10m}}}]
  Rollout: *plain
  Trainer:
    spec:
      containers:
      - {name: main, image: "busybox:dev", command: [sh, -c, "` + gated + `"], resources: {requests: {cpu: 10m}}, volumeMounts: [{name: checkpoints, mountPath: /c}]}
`

const checkpointVolume = `{apiVersion: v1, kind: PersistentVolume, metadata: {name: checkpoints-%[2]s}, spec: {capacity: {storage: 1Mi},
  accessModes: [ReadWriteMany], hostPath: {path: /run/checkpoints-%[2]s, type: DirectoryOrCreate}, claimRef: {namespace: %[1]s, name: checkpoints-%[2]s}}}`

func experimentsUnderKueue(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	cluster.CreateYAML(t, "", podGroupYAML)
	cluster.CreateYAML(t, namespace, `{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: team}, spec: {clusterQueue: experiments}}`)
	enqueue := func(name string, labels map[string]string) job {
		cluster.CreateYAML(t, "", fmt.Sprintf(checkpointVolume, namespace, name))
		j := newJob(t, namespace, "Experiment", name, &map[string]any{"runtime": "queued", "trainers": int64(2), "rollouts": int64(1)})
		j.object.SetAPIVersion("rl.example.com/v1")
		labels["kueue.x-k8s.io/queue-name"] = "team"
		j.object.SetLabels(labels)
		return j.create()
	}
	runsWhole := func(j job, disruptions int32) {
		j.until("run whole", func(s status.Job) bool {
			return s.Is(status.Running) && s.Total().Ready == 4 && s.Disruptions >= disruptions
		})
		for _, pod := range j.pods() {
			if pod.Spec.NodeSelector[corev1.LabelHostname] != "n1" {
				t.Errorf("%s lacks its flavor's node selector: %v", pod.Name, pod.Spec.NodeSelector)
			}
		}
	}
	usageComesTo := func(cpu string) {
		run(t, "kubectl", "wait", "--timeout=2m", "--for=jsonpath={.status.flavorsUsage[0].resources[0].total}="+cpu, "clusterqueue/experiments")
	}

	ordinary := enqueue("ordinary", map[string]string{})
	runsWhole(ordinary, 0)
	usageComesTo("40m")
	second := enqueue("second", map[string]string{})
	second.untilIs(status.Reconciling, "insufficient unused quota")

	// A pod is replaced under its own name, and the job that waits does not get its room meanwhile.
	ordinary.evict("trainer-1")
	runsWhole(ordinary, 1)
	ordinary.wantCounts(0, 1)
	second.untilPodsAre(0)
	run(t, "kubectl", "-n", namespace, "delete", "experiment/second")

	urgent := enqueue("urgent", map[string]string{"kueue.x-k8s.io/priority-class": "deadline"})
	runsWhole(urgent, 0)
	preempted := ordinary.untilIs(status.Reconciling, "Kueue has not admitted")
	ordinary.wantNoPodPlaced()
	if events := run(t, "kubectl", "-n", namespace, "events", "--for=experiment/ordinary"); preempted.Failures > 0 || !strings.Contains(events, "Preempted") {
		t.Errorf("a preemption is to be free, and named: %s\n%s", asJSON(preempted), events)
	}

	urgent.finish("trainer-0")
	urgent.finish("trainer-1")
	urgent.untilIs(status.Succeeded)
	runsWhole(ordinary, 2)
	urgent.pod("trainer-0") // it stays, with its log

	run(t, "kubectl", "-n", namespace, "patch", "experiment/ordinary", "--type=merge", "-p", `{"spec":{"rollouts":2}}`)
	ordinary.until("grow", func(s status.Job) bool { return s.Total().Ready == 5 })
	usageComesTo("50m")
	if s := ordinary.status(); s.Failures > 0 {
		t.Errorf("got %s", asJSON(s))
	}
	run(t, "kubectl", "-n", namespace, "delete", "experiment/ordinary")
	usageComesTo("0")
	ordinary.untilPodsAre(0)
}
