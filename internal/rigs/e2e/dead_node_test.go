//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

// leavingSet has a Job whose podFailurePolicy makes it wait for each pod's end.
const leavingSet = `
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata: {name: j}
spec:
  replicatedJobs:
  - name: rank
    template:
      spec:
        podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}
        template: %s
`

// TestNoJobWaitsForADeadNode leaves the node off. No job has a setting for that.
func TestNoJobWaitsForADeadNode(t *testing.T) {
	sleeper := func() jobs.ReplicaSpec { return onNode(shell(1, "exec sleep 3600"), "n2") }
	evicted := sleeper()
	evicted.Template.Spec.RestartPolicy = corev1.RestartPolicyNever
	evicted.Template.Spec.Tolerations = []corev1.Toleration{{
		Key: corev1.TaintNodeUnreachable, Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoExecute, TolerationSeconds: ptr.To[int64](1),
	}}
	all := []job{submitMaster(t, evicted, jobs.RunPolicy{}), submitMaster(t, sleeper(), restartsInPlace)}
	namespace := newNamespace(t)
	cluster.CreateYAML(t, namespace, fmt.Sprintf(leavingSet, asJSON(evicted.Template)))
	setRunsOn := func(node string) bool {
		return run(t, "kubectl", "-n", namespace, "get", "pods", "-o", "jsonpath={.items[*].spec.nodeName} {.items[*].status.phase}") == node+" Running"
	}
	for _, j := range all {
		j.until("run on n2", func(s status.Job) bool {
			return s.Is(status.Running) && j.pod("master-0").Spec.NodeName == "n2" && setRunsOn("n2")
		})
	}

	run(t, "cluster", "power", "off", "n2")
	cut := time.Now()
	t.Cleanup(func() {
		run(t, "cluster", "power", "on", "n2")
		run(t, "kubectl", "wait", "--for=condition=Ready", "--timeout=3m", "node/n2")
	})
	for _, j := range all {
		j.until("run again", func(s status.Job) bool { return s.Disruptions == 1 && s.Is(status.Running) })
		j.wantCounts(0, 1)
	}
	if message := all[1].status().Condition(status.Restarting).Message; !strings.Contains(message, "so has the supervisor") {
		t.Errorf("the supervised job waited for the eviction: %s", message)
	}
	t.Logf("the jobs ran again after %.0f s", time.Since(cut).Seconds())
	all[0].until("see the set run again", func(status.Job) bool { return setRunsOn("n1") })
	t.Logf("the set ran again after %.0f s", time.Since(cut).Seconds())
}
