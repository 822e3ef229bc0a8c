package main

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/jobkit/jobkit/internal/rigs/testcluster"
	"github.com/jobkit/jobkit/status"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

const failedStatus = `
startTime: "2026-01-01T11:00:00Z"
completionTime: "2026-01-01T11:50:00Z"
lostSeconds: 300
conditions:
- {type: Failed, status: "True", reason: ReplicaFailed, message: "it broke\e[2J", lastTransitionTime: "2026-01-01T11:50:00Z"}
incidents:
- {time: "2026-01-01T11:10:00Z", replica: j-worker-0, outcome: Disruption, reason: NodeLost, node: n1, action: RestartJob, counted: false, lostSeconds: 300}
- {time: "2026-01-01T11:50:00Z", replica: j-worker-1, rank: 5, outcome: Failure, reason: Error, exception: ValueError, exitCode: 1, action: FailJob, counted: true, lostSeconds: 0}
`

func TestThePluginOnAnAPIServer(t *testing.T) {
	cluster := testcluster.Start(t, "../operator/config/crd")
	namespace := cluster.Namespace(t)
	create := func(apiVersion, kind, name, spec string, statusPath ...string) {
		cluster.CreateYAML(t, namespace, "{apiVersion: "+apiVersion+", kind: "+kind+", metadata: {name: "+name+"}, spec: "+spec+"}")
		object := &unstructured.Unstructured{Object: map[string]any{"apiVersion": apiVersion, "kind": kind}}
		testcluster.Must(t, cluster.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: name}, object))
		var fields map[string]any
		testcluster.Must(t, yaml.Unmarshal([]byte(failedStatus), &fields))
		if len(statusPath) > 0 {
			testcluster.Must(t, unstructured.SetNestedMap(object.Object, fields, statusPath...))
			testcluster.Must(t, cluster.Status().Update(t.Context(), object))
		}
	}
	create("kubeflow.org/v1", "PyTorchJob", "j", "{pytorchReplicaSpecs: {}}", "status")
	create("jobset.x-k8s.io/v1alpha2", "JobSet", "twin", "{}", "status", "lifecycle")
	create("kubeflow.org/v1", "TFJob", "twin", "{tfReplicaSpecs: {}}")
	admin, stranger := cluster.Kubeconfig(t, "admin", "system:masters"), cluster.Kubeconfig(t, "stranger")

	for arguments, wants := range map[string][]string{
		"why j":                          {"has failed", "it broke^[[2J", "Culprit: j-worker-1, rank 5", "ValueError, exit code 1", "has gone with its pod"},
		"why jobset/twin":                {"JobSet", "j-worker-1"},
		"why tfjobs twin":                {"has no status"},
		"why twin":                       {"error: both a TFJob and a JobSet", "tfjob/twin"},
		"why pod/j-worker-1":             {"error: pods are no training jobs"},
		"why other":                      {`error: no job named "other"`},
		"why nonsense/j":                 {`error: finding the type "nonsense"`},
		"why":                            {"error: name one job"},
		"history j":                      {"NodeLost", "5m", "|============xxxxxxx=====", "Goodput: 90.0% of 50m"},
		"history j -o yaml":              {"goodput: 0.9", "exception: ValueError"},
		"history j -o table":             {"error: unable to match a printer"},
		"why j --kubeconfig " + stranger: {"forbidden"},
	} {
		streams, _, out, errOut := genericiooptions.NewTestIOStreams()
		command := newCommand(streams, func() time.Time { return noon })
		command.SetArgs(append([]string{"--kubeconfig", admin, "--cache-dir", t.TempDir(), "-n", namespace}, strings.Fields(arguments)...))
		err := command.ExecuteContext(t.Context())
		for _, want := range wants {
			if got := out.String() + errOut.String(); !strings.Contains(got, want) || (err != nil) != (errOut.Len() > 0) {
				t.Errorf("%s: want %q in:\n%s", arguments, want, got)
			}
		}
	}
}

func TestTheCulpritsLinesAreFound(t *testing.T) {
	const crash = `step 7
[rank2]: Traceback (most recent call last):
[rank3]: Traceback (most recent call last):
[rank2]:   File "train.py", line 9
[rank3]:   File "data.py", line 4
[rank2]: RuntimeError: Connection closed by peer
[rank3]: ValueError: a bad sample
Traceback (most recent call last):
  File "torchrun", line 1
ChildFailedError:
supervisor: stopping, for attempt 1
step 8`
	const hang = stacksHeading + "rank 2 (process 7):\nThread 0x1 (most recent call first):\n  File \"ddp.py\"\n" +
		stacksHeading + "rank 3 (process 8):\nThread 0x1 (most recent call first):\n  File \"data.py\"\nReceived 15"
	for name, c := range map[string]struct {
		log      string
		incident status.Incident
		ending   string
	}{
		"one of two tracebacks": {crash, status.Incident{Rank: ptr.To[int32](3), Exception: "ValueError"}, "last):\n  File \"data.py\", line 4\nValueError: a bad sample"},
		"a kill has none":       {crash, status.Incident{Rank: ptr.To[int32](4)}, "ChildFailedError:"},
		"one of two stacks":     {hang, status.Incident{Rank: ptr.To[int32](3), Reason: status.ReasonNoProgress}, "first):\n  File \"data.py\""},
	} {
		var log strings.Builder
		for line := range strings.Lines(c.log) {
			log.WriteString("2026-01-01T12:00:01.5Z " + line)
		}
		c.incident.Time = metav1.NewTime(noon)
		found, err := search(strings.NewReader(log.String()), c.incident)
		if got := strings.Join(found.lines, "\n"); err != nil || !strings.HasSuffix(got, c.ending) {
			t.Errorf("%s: got %v and:\n%s", name, err, got)
		}
	}
}
