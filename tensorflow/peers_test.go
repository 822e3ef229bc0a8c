package tensorflow_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/tensorflow"
)

func TestAReplacementGetsItsPeersCluster(t *testing.T) {
	for name, c := range map[string]struct {
		workers int32
		sparse  bool
	}{"inline": {2, false}, "in a ConfigMap": {300, false}, "sparse": {2, true}} {
		t.Run(name, func(t *testing.T) {
			describe := func(workers, port int32) jobs.Job {
				server := Replicas(1, jobs.RestartExitCode)
				server.Template.Spec.Containers[0].Ports = []corev1.ContainerPort{{Name: "tfjob-port", ContainerPort: port}}
				return (&tensorflow.Spec{EnableDynamicWorker: c.sparse, ReplicaSpecs: Specs{"PS": server, "Worker": Replicas(workers, jobs.RestartExitCode)}}).Job()
			}
			run := Play(t, describe(c.workers, 2222))
			config := func(child string) string {
				text := fixture.Env(run.Pod(child).Spec.Containers[0])["TF_CONFIG"]
				if stored := fixture.Find[*corev1.ConfigMap](run.Objects()); stored != nil {
					text = strings.Replace(text, "$(TF_CONFIG_CLUSTER)", stored.Data["cluster"], 1)
				}
				return text
			}
			before, added := config("worker-1"), fmt.Sprint("worker-", c.workers)
			if err := run.Do(Redescribe(describe(c.workers+1, 3333)), Exit("worker-1", 137), WantAttempt("worker-1", 1)); err != nil || config("worker-1") != before {
				t.Fatalf("%v: got %s, want %s", err, config("worker-1"), before)
			}
			if got := config(added); !strings.Contains(got, "j-ps-0.j:2222") || !strings.Contains(got, "j-"+added+".j") {
				t.Errorf("the added worker got %s", got)
			}
			if err := run.Do(Suspend(), Resume()); err != nil || !strings.Contains(config("worker-1"), "j-ps-0.j:3333") {
				t.Errorf("%v: after a whole start, got %s", err, config("worker-1"))
			}
		})
	}
}
