//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/kubernetes"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/status"
)

// patience is for the largest jobs, whose 30 to 70 pods may share two cores.
const patience = 10 * time.Minute

type roles = map[string]jobs.ReplicaSpec

// replicas run a command. They stop within 3 s, even if it ignores SIGTERM as process 1 does.
func replicas(n int32, image string, command ...string) jobs.ReplicaSpec {
	return jobs.ReplicaSpec{Replicas: &n, RestartPolicy: jobs.RestartNever, Template: corev1.PodTemplateSpec{Spec: corev1.PodSpec{
		TerminationGracePeriodSeconds: ptr.To[int64](3),
		Containers:                    []corev1.Container{{Name: "main", Image: image, Command: command}},
	}}}
}

func shell(n int32, script string) jobs.ReplicaSpec {
	return replicas(n, "busybox:dev", "sh", "-c", script)
}

func mainOf(role jobs.ReplicaSpec) *corev1.Container { return &role.Template.Spec.Containers[0] }

// A job is an object of any kind in the cluster.
type job struct {
	t      testing.TB
	object *unstructured.Unstructured
}

// newJob describes a job of one of Kubeflow's kinds. Spec points to its spec.
func newJob(t testing.TB, namespace, kind, name string, spec any) job {
	t.Helper()
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(spec)
	must(t, err)
	object := &unstructured.Unstructured{Object: map[string]any{"apiVersion": "kubeflow.org/v1", "kind": kind, "spec": fields}}
	object.SetNamespace(namespace)
	object.SetName(name)
	return job{t, object}
}

func (j job) create() job {
	j.t.Helper()
	must(j.t, cluster.Create(j.t.Context(), j.object, client.FieldValidation("Strict")))
	return j
}

// submit creates a job named j in a new namespace.
func submit(t testing.TB, kind string, spec any) job {
	t.Helper()
	return newJob(t, newNamespace(t), kind, "j", spec).create()
}

func (j job) status() status.Job {
	j.t.Helper()
	must(j.t, cluster.Get(j.t.Context(), client.ObjectKeyFromObject(j.object), j.object))
	fields, _, _ := unstructured.NestedFieldNoCopy(j.object.Object, "status")
	if j.object.GetKind() == "JobSet" {
		fields, _, _ = unstructured.NestedFieldNoCopy(j.object.Object, "status", "lifecycle")
	}
	text, err := json.Marshal(fields)
	must(j.t, err)
	var s status.Job
	must(j.t, json.Unmarshal(text, &s))
	return s
}

// until waits for a status. It fails the test at once if the job ends without it.
func (j job) until(what string, reached func(status.Job) bool) status.Job {
	j.t.Helper()
	for end := time.Now().Add(patience); ; time.Sleep(300 * time.Millisecond) {
		s := j.status()
		if reached(s) {
			return s
		}
		if s.Finished() || time.Now().After(end) {
			j.t.Fatalf("%s did not come to %s: %s\n%.6000s", j.object.GetName(), what, asJSON(s), strings.Join(j.logs(), "\n"))
		}
	}
}

// untilIs waits until a condition is true, with each of the phrases in its message.
func (j job) untilIs(condition status.State, phrases ...string) status.Job {
	j.t.Helper()
	return j.until(fmt.Sprint(condition, phrases), func(s status.Job) bool {
		return s.Is(condition) && containsAll(s.Condition(condition).Message, phrases)
	})
}

// untilSays waits until any condition has each of the phrases in its message.
func (j job) untilSays(phrases ...string) {
	j.t.Helper()
	j.until(fmt.Sprint("say ", phrases), func(s status.Job) bool { return containsAll(asJSON(s.Conditions), phrases) })
}

func (j job) wantCounts(failures, disruptions int32) {
	j.t.Helper()
	if s := j.status(); s.Failures != failures || s.Disruptions != disruptions {
		j.t.Errorf("want %d failures and %d disruptions, got %s", failures, disruptions, asJSON(s))
	}
}

// pods are the job's own, and those of its batch Jobs.
func (j job) pods() []*corev1.Pod {
	var batch batchv1.JobList
	must(j.t, cluster.List(j.t.Context(), &batch, client.InNamespace(j.object.GetNamespace())))
	owners := sets.New(j.object.GetUID())
	for _, child := range batch.Items {
		if metav1.IsControlledBy(&child, j.object) {
			owners.Insert(child.UID)
		}
	}
	var own []*corev1.Pod
	for _, pod := range cluster.Pods(j.t, j.object.GetNamespace()) {
		if slices.ContainsFunc(pod.OwnerReferences, func(owner metav1.OwnerReference) bool { return owners.Has(owner.UID) }) {
			own = append(own, pod)
		}
	}
	return own
}

// pod returns a pod by the end of its name, such as worker-0, or of its host name if a batch Job has made it.
// It fails the test if there is none.
func (j job) pod(replica string) *corev1.Pod {
	j.t.Helper()
	name := j.object.GetName() + "-" + replica
	for _, pod := range j.pods() {
		if pod.Name == name || (pod.Spec.Hostname == name && pod.DeletionTimestamp == nil) {
			return pod
		}
	}
	j.t.Fatalf("there is no pod %s", name)
	return nil
}

// evict does to a pod what a drain does.
func (j job) evict(replica string) {
	j.t.Helper()
	must(j.t, cluster.SubResource("eviction").Create(j.t.Context(), j.pod(replica), &policyv1.Eviction{}))
}

// logs returns the lines that the job's containers have printed.
func (j job) logs() []string {
	pods := kubernetes.NewForConfigOrDie(cluster.Config).CoreV1().Pods(j.object.GetNamespace())
	var lines []string
	for _, pod := range j.pods() {
		for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			// A container that has not started has no log.
			if text, err := pods.GetLogs(pod.Name, &corev1.PodLogOptions{Container: container.Name}).DoRaw(j.t.Context()); err == nil && len(text) > 0 {
				lines = append(lines, strings.Split(strings.TrimSpace(string(text)), "\n")...)
			}
		}
	}
	return lines
}

func (j job) untilPrints(line string) {
	j.t.Helper()
	j.until("print "+line, func(status.Job) bool { return slices.Contains(j.logs(), line) })
}

// wantResults waits for success, and then for the lines that begin with RESULT to be these.
func (j job) wantResults(want ...string) {
	j.t.Helper()
	j.untilIs(status.Succeeded)
	j.wantPrinted(want)
}

func (j job) wantPrinted(want []string) {
	j.t.Helper()
	slices.Sort(want)
	eventually(j.t, func() error {
		var got []string
		for _, line := range j.logs() {
			if result, isResult := strings.CutPrefix(line, "RESULT "); isResult {
				got = append(got, result)
			}
		}
		slices.Sort(got)
		if !slices.Equal(got, want) {
			return fmt.Errorf("got the results %q, want %q", got, want)
		}
		return nil
	})
}

// results are the lines of a collective with the given number of ranks on each host.
func results(job string, ranks int, suffix string, hosts ...string) []string {
	size := ranks * len(hosts)
	lines := make([]string, size)
	for rank := range lines {
		lines[rank] = fmt.Sprintf("rank=%d size=%d sum=%d host=%s-%s%s", rank, size, size*(size+1)/2, job, hosts[rank/ranks], suffix)
	}
	return lines
}

func workers(n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprint("worker-", i)
	}
	return names
}

func containsAll(text string, phrases []string) bool {
	return !slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(text, phrase) })
}

func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}
