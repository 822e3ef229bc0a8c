//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"
)

// The first attempt fails. In the second, the pods find each other by their host names.
const greeters = `
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata: {name: j}
spec:
  failurePolicy: {maxRestarts: 1}
  replicatedJobs:
  - name: rank
    replicas: 2
    template:
      spec:
        backoffLimit: 0
        template:
          spec:
            restartPolicy: Never
            containers:
            - name: main
              image: busybox:dev
              env:
              - name: ATTEMPT
                valueFrom: {fieldRef: {fieldPath: "metadata.labels['jobset.sigs.k8s.io/restart-attempt']"}}
              command: [sh, -c]
              args:
              - |
                [ "$ATTEMPT" = 1 ] || exit 1
                [ "$HOSTNAME" = j-rank-1-0 ] || exec nc -l -p 7000
                until nc j-rank-0-0.j 7000 -e echo "greeted by $HOSTNAME"; do sleep 1; done
`

func TestAJobSetRestartsAndItsPodsMeet(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	cluster.CreateYAML(t, namespace, greeters)
	eventually(t, func() error {
		state := run(t, "kubectl", "-n", namespace, "get", "jobset/j", "-o", "jsonpath={.status.terminalState} {.status.restarts}")
		if state != "Completed 1" {
			return fmt.Errorf("the set's state and restarts are %q", state)
		}
		return nil
	})
	if logs := run(t, "kubectl", "-n", namespace, "logs", "job/j-rank-0"); !strings.Contains(logs, "greeted by j-rank-1-0") {
		t.Errorf("the first pod printed %q", logs)
	}
}
