//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	"github.com/jobkit/jobkit/status"
)

// platformYAML has stand-in programs. A trainer counts its steps from its checkpoint, and when
// it is asked for one, writes it and exits. One that has resumed from a checkpoint finishes.
const platformYAML = `
apiVersion: rl.example.com/v1
kind: Runtime
metadata: {name: stand-in}
checkpoints: {accessModes: [ReadWriteMany], resources: {requests: {storage: 1Mi}}}
templates:
  Head:
    spec:
      terminationGracePeriodSeconds: 1
      containers: [{name: ray, image: "busybox:dev", command: [httpd, -f, -p, "6379"]}]
  Rollout:
    spec:
      terminationGracePeriodSeconds: 1
      containers:
      - {name: ray, image: "busybox:dev", command: [sh, -c, 'until wget -O- "http://$RAY_ADDRESS" 2>&1 | grep -q 404; do sleep 1; done; echo joined; sleep 999']}
  Trainer:
    spec:
      nodeSelector: {kubernetes.io/hostname: n1}
      volumes:
      - {name: asked, downwardAPI: {items: [{path: time, fieldRef: {fieldPath: "metadata.annotations['rl.example.com/checkpoint']"}}]}}
      containers:
      - name: torch
        image: busybox:dev
        volumeMounts: [{name: checkpoints, mountPath: /checkpoints}, {name: asked, mountPath: /asked}]
        command:
        - sh
        - -c
        - |
          if [ -s /checkpoints/$RANK ]; then echo "RESULT rank $RANK of $WORLD_SIZE resumed"; exit 0; fi
          until [ -s /asked/time ]; do sleep 0.2; done
          echo saved >/checkpoints/$RANK
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: checkpoints}
spec:
  capacity: {storage: 1Mi}
  accessModes: [ReadWriteMany]
  hostPath: {path: /run/checkpoints, type: DirectoryOrCreate}
  claimRef: {namespace: %s, name: checkpoints-j}
`

func TestAPlatformsExperiment(t *testing.T) {
	t.Parallel()
	runExample(t, "platform", "platform")
	t.Run("resumes from its checkpoint", experimentResumes)
	t.Run("is admitted, repaired and preempted under Kueue", experimentsUnderKueue)
}

func experimentResumes(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	cluster.CreateYAML(t, "", fmt.Sprintf(platformYAML, namespace))
	j := newJob(t, namespace, "Experiment", "j", &map[string]any{"runtime": "stand-in", "trainers": int64(2), "rollouts": int64(1)})
	j.object.SetAPIVersion("rl.example.com/v1")
	suspend := func(suspend bool) {
		run(t, "kubectl", "-n", namespace, "patch", "experiment/j", "--type=merge", "-p", fmt.Sprintf(`{"spec":{"runPolicy":{"suspend":%t}}}`, suspend))
	}
	j.create().untilIs(status.Running)
	j.untilPrints("joined")

	suspend(true)
	j.untilIs(status.Suspended)
	suspend(false)
	j.wantResults("rank 0 of 2 resumed", "rank 1 of 2 resumed")
	j.wantCounts(0, 0)

	run(t, "kubectl", "-n", namespace, "delete", "experiment/j", "--cascade=foreground", "--timeout=2m")
	run(t, "kubectl", "-n", namespace, "get", "pvc/checkpoints-j")
}
