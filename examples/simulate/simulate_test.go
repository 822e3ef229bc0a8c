package main

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"sigs.k8s.io/yaml"

	"github.com/jobkit/jobkit/examples/internal/settings"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobstest"
)

func simulated(stdin string, args ...string) string {
	var out bytes.Buffer
	if err := run(args, strings.NewReader(stdin), &out, &out); err != nil {
		return out.String() + "error: " + err.Error()
	}
	return out.String()
}

const (
	pod   = `{template: {spec: {containers: [{name: main, image: trainer}]}}}`
	clean = `apiVersion: kubeflow.org/v1
kind: PyTorchJob
metadata:
  name: j
spec:
  nprocPerNode: "4"
  pytorchReplicaSpecs:
    Worker:
      replicas: 2
      template:
        spec:
          containers:
          - name: main
            image: trainer
`
)

func manifestOf(version, kind, spec string) string {
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: j}, spec: %s}\n", version, kind, spec)
}

func TestWhatIsPrinted(t *testing.T) {
	launcher := "{mpiReplicaSpecs: {Launcher: " + pod + ", Worker: " + pod + "}}"
	with := func(policy string) string { return clean + "  runPolicy: " + policy }
	const node = "---\n{apiVersion: v1, kind: Node, metadata: {name: only}, status: {allocatable: {cpu: 1}}}"
	for _, c := range []struct{ stdin, args, want string }{
		{"", "", "Succeeded after 1m0s, with 1 failure and 1 disruption\n"},
		{"", "--inject 5s:exit:worker-0:1", "mnist: Failed (ReplicaFailed) after 5s, with 1 failure and 0 disruptions\n"},
		{"", "--inject 5s:suspend,15s:resume,2h:oom:worker-0", "had ended: 2h:oom:worker-0\nPyTorchJob default/mnist: Succeeded after 1m10s\n"},
		{"", "--gang-scheduler-name volcano", "admitted PodGroup mnist"},
		{"", "--queue", "TFJob default/rigid: Succeeded"},
		{"", "--queue --queue-policy ShortestFirst", "TFJob default/rigid: Succeeded"},
		{"", "builtin/in-place.yaml --inject 10s:exit:worker-1:1", "10s  restarted in place worker-0 (attempt 1), worker-1 (attempt 1), worker-2 (attempt 1)"},
		{"", "builtin/in-place.yaml --inject 20s:hang", "50s  Restarting (RestartJob): the replica at fault is not known"},
		{"", "builtin/in-place.yaml --inject 20s:stuck:worker-1", "50s  Restarting (RestartJob): train-worker-1 failed (NoProgress"},
		{"", "builtin/in-place.yaml --inject 10s:raise:worker-1:KeyError,10s:lose-peer:worker-0,13s:exit:worker-1:1", "rank 1 in container pytorch exited with code 1 (KeyError)"},
		{"", "--queue", "GPU     |████"},
		{clean, "- -o yaml", "name: PET_NODE_RANK\n      value: \"1\""},
		{clean + node, "--queue -", "granted Worker 0-1 on only"},
		{clean + "---\n" + manifestOf("trainer.kubeflow.org/v1alpha1", "TrainJob", "{}"), "-", `save the output of "kubectl get jobset j -o yaml"`},
		{clean, "- -o yaml --gang-scheduler-name scheduler-plugins", "schedulerName: scheduler-plugins-scheduler"},
		{clean, "- -o yaml --gang-scheduler-name default-scheduler", "apiVersion: scheduling.x-k8s.io/v1alpha1"},
		{clean, "- -o yaml --gang-scheduler-name kai", "schedulerName: kai-scheduler"},
		{strings.Replace(with("{progressDeadlineSeconds: 900}"), "image:", "command: [train]\n            image:", 1), "--inject 20s:hang -", "15m20s  Restarting"},
		{clean + node, "-", "standard input: skipping Node only"},
		{with("{suspend: true}"), "-", "j: Suspended"},
		{with("{managedBy: example.com/other}"), "-", "j: left to example.com/other"},
		{with("{activeDeadlineSeconds: 10, ttlSecondsAfterFinished: 86400}"), "-", "TTL has passed\nPyTorchJob default/j: Succeeded after 5s"},
		{strings.Replace(clean, "replicas: 2", "restartPolicy: Always", 1), "-", "Running for ever"},
		{manifestOf("kubeflow.org/v1", "JAXJob", "{jaxReplicaSpecs: {Worker: "+pod+"}}"), "-o yaml -", "name: PROCESS_ID"},
		{manifestOf("kubeflow.org/v1", "XGBoostJob", "{xgbReplicaSpecs: {Master: "+pod+", Worker: null}}"), "-", "XGBoostJob default/j: Succeeded"},
		{manifestOf("kubeflow.org/v1", "PaddleJob", "{paddleReplicaSpecs: {Worker: "+pod+"}}"), "-o yaml -", "name: PADDLE_MASTER"},
		{manifestOf("kubeflow.org/v1", "MPIJob", launcher), "-", "RoleBinding j-launcher"},
		{manifestOf("kubeflow.org/v2beta1", "MPIJob", launcher), "-o yaml -", "ssh-privatekey: \"\""},
		{manifestOf("jobset.x-k8s.io/v1alpha2", "JobSet", "{replicatedJobs: [{name: a, template: {spec: "+pod+"}}]}"), "-", "j: Completed after"},
	} {
		if got := simulated(c.stdin, strings.Fields(c.args)...); !strings.Contains(got, c.want) || strings.Contains(got, "error:") {
			t.Errorf("%s: want %q in\n%s", c.args, c.want, got)
		}
	}
}

func TestManifestsAsPeopleSaveThem(t *testing.T) {
	asJSON, _ := yaml.YAMLToJSON([]byte(clean))
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	want := simulated(clean, "-o", "yaml", "-")
	for name, text := range map[string]string{
		"CRLF":                strings.ReplaceAll("---\n"+clean+"---\n", "\n", "\r\n"),
		"a byte-order mark":   "\ufeff" + clean,
		"UTF-16":              utf16,
		"JSON":                string(asJSON),
		"a JSON array":        "[" + string(asJSON) + "]",
		"a List":              "apiVersion: v1\nkind: List\nitems:\n- " + string(asJSON),
		"empty documents":     "---\n# nothing\n---\n\n--- # here\n" + clean + "...\n---\n",
		"a lower-case role":   strings.Replace(clean, "Worker", "worker", 1),
		"a status from a run": clean + "status: {lastReconcileTime: now, conditions: [{type: Failed, status: 'True'}]}",
		"an anchor":           strings.Replace(clean, "replicas: 2", "<<: &two {replicas: 2}", 1),
	} {
		if got := simulated(text, "-o", "yaml", "-"); got != want || !strings.Contains(got, "j-worker-1") {
			t.Errorf("%s: got\n%.400s", name, got)
		}
	}
}

func aliasBomb(leaf string) string {
	text := "a0: &a0 " + leaf + "\n"
	for i := range 12 {
		text += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9))
	}
	return text
}

// tooLarge are inputs past the limits, by what the refusal says.
var tooLarge = map[string]string{
	"at most 100000 replicas":     strings.Replace(clean, "replicas: 2", "replicas: 2000000000", 1),
	"aliases expand to more than": aliasBomb("x"),
	"its aliases expand":          aliasBomb(strings.Repeat("x", 1<<20)),
	"nested more than 100 deep":   "a: " + strings.Repeat("[", 500) + strings.Repeat("]", 500),
	"exceeded max depth":          strings.Repeat("[", 15<<20),
	"at most 16 MiB":              clean + strings.Repeat("#", 16<<20),
	"limits.cpu: cannot read":     clean + "            resources: {limits: {cpu: '1e-999999999'}}",
}

func TestBadInputNamesTheCause(t *testing.T) {
	edited := func(from, to string) string { return strings.Replace(clean, from, to, 1) }
	cases := map[string]string{
		"nprocPerNode: cannot read 4: it must be a string, so put it in quotes":             edited(`"4"`, "4"),
		`PyTorchJob j: unknown field "spec.pytorchReplicaSpecs.Worker.replica"`:             edited("replicas:", "replica:"),
		"Worker.replicas: cannot read \"2\": it must be a whole number":                     edited("replicas: 2", `replicas: "2"`),
		"containers[0].resources.limits.memory: cannot read \"4GB\": it must be a quantity": clean + "            resources: {limits: {memory: 4GB}}",
		"containers[0].image: cannot read true: it must be a string":                        edited("trainer", "yes"),
		`spec.pytorchReplicaSpecs[Helper]: Unsupported value`:                               edited("Worker", "Helper"),
		"metadata.name":                 edited("name: j", "name: J"),
		"apiVersion: Unsupported value": edited("/v1", "/v1beta2"),
		"document 2: yaml: line":        clean + "---\na: [",
		`unknown field "last"`:          clean + fmt.Sprintf("%-4096s", "last: line"),
		"is not a Kubernetes object":    "hello",
		"apiVersion and kind":           "a: b",
	}
	maps.Copy(cases, tooLarge)
	for want, text := range cases {
		if got := simulated(text, "-"); !strings.HasPrefix(got, "error: standard input: ") || !strings.Contains(got, want) {
			t.Errorf("want %q, got %.400q", want, got)
		}
	}
	for args, want := range map[string]string{
		"missing.yaml": "missing.yaml", "-": "found no", "-o json": "choose timeline or yaml", "--inject soon:suspend": "must start with a time",
		"--inject 1s:exit:worker-9:1": `has no child "worker-9"`, "--inject other@1s:suspend": `no job is named "other"`, "--gang-scheduler-name a_b": "choose volcano",
		"--scheduler-name kai": "needs --gang-scheduler-name", "--queue-grow-after 1s": "need --queue",
	} {
		if got := simulated("", strings.Fields(args)...); !strings.Contains(got, want) || !strings.Contains(got, "error: ") {
			t.Errorf("%s: want %q, got %.400q", args, want, got)
		}
	}
}

func BenchmarkRefuse(b *testing.B) {
	for name, text := range tooLarge {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				simulated(text, "-")
			}
		})
	}
}

// FuzzManifest takes any text through decoding, defaults and validation, and runs what they accept.
func FuzzManifest(f *testing.F) {
	f.Add(clean)
	f.Add(clean + "  elasticPolicy: {minReplicas: 1, maxReplicas: 3, rdzvConf: [{key: a, value: b}]}\n  runPolicy: {onFailure: RestartJob, successRules: [{atLeast: 1}]}")
	f.Add(manifestOf("kubeflow.org/v1", "TFJob", "{min-instances: 1, enableDynamicWorker: true, tfReplicaSpecs: {PS: "+pod+", Worker: "+pod+"}}"))
	f.Add(manifestOf("kubeflow.org/v2beta1", "MPIJob", "{mpiImplementation: Intel, slotsPerWorker: 2, mpiReplicaSpecs: {Launcher: "+pod+", Worker: "+pod+"}}"))
	f.Add(manifestOf("jobset.x-k8s.io/v1alpha2", "JobSet", "{coordinator: {replicatedJob: a}, replicatedJobs: [{name: a, replicas: 2, template: {spec: "+pod+"}}]}"))
	f.Fuzz(func(t *testing.T, text string) {
		in := &input{settings: &settings.Settings{}, notes: io.Discard}
		if in.read("fuzz", strings.NewReader(text)) != nil {
			return
		}
		for _, m := range in.jobs {
			if slices.ContainsFunc(m.job.Roles, func(r jobs.Role) bool { return r.Replicas > 100 }) {
				continue
			}
			if err := jobstest.NewCluster(jobstest.Options{}).Submit(m.job).Do(jobstest.Finish()); err != nil {
				t.Fatal(err)
			}
		}
	})
}
