package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/examples/operator/api/jobset/v1alpha2"
	v1 "github.com/jobkit/jobkit/examples/operator/api/kubeflow/v1"
	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/internal/rigs/testcluster"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobset"
	"github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/mpi"
	"github.com/jobkit/jobkit/pytorch"
	"github.com/jobkit/jobkit/status"
)

func TestFaults(t *testing.T) {
	c := newCluster(t)
	c.RunControllers(t)
	for name, run := range map[string]func(site){
		"a policy that protects one pod protects no other":  testProtectedPod,
		"a spec that cannot be decoded keeps its deadline":  testUndecodable,
		"pods that are collected at once are not run again": testCollected,
		"orphaned objects are adopted":                      testOrphans,
		"missing permissions show":                          testPermissions,
		"a JobSet says why its pods do not run":             testJobSetWaits,
		"an invalid job gives its quota back":               testInvalidAdmitted,
	} {
		t.Run(name, func(t *testing.T) { run(newSite(t, c)) })
	}
}

func freeAddress(tb testing.TB) string {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(tb, err)
	must(tb, listener.Close())
	return listener.Addr().String()
}

// awaitPods waits until exactly the named pods exist.
func (s site) awaitPods(names ...string) {
	s.Helper()
	eventually(s, func() error {
		if got := slices.Sorted(maps.Keys(s.Pods(s, s.namespace))); !slices.Equal(got, names) {
			return fmt.Errorf("want the pods %q, got %q", names, got)
		}
		return nil
	})
}

// forbid has a policy refuse an operation on the namespace's pods whose names begin so.
func (s site) forbid(operation, prefix string, try func() error) {
	s.CreateYAML(s, "", fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: %[1]s}, spec: {
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [%[2]s], resources: [pods]}]},
  validations: [{expression: "request.namespace != '%[1]s' || !(oldObject == null ? object : oldObject).metadata.name.startsWith('%[3]s')", message: it is protected}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: %[1]s}, spec: {policyName: %[1]s, validationActions: [Deny]}}`,
		s.namespace, operation, prefix))
	eventually(s, func() error {
		if err := try(); !strings.Contains(fmt.Sprint(err), "it is protected") {
			return fmt.Errorf("the policy is not in force: %v", err) //nolint:errorlint // it may be nil
		}
		return nil
	})
}

func testProtectedPod(s site) {
	address, job := freeAddress(s), s.torch("j", 7)
	s.create(job)
	s.operate("--metrics-bind-address=" + address)
	s.RunKubelet(s, s.namespace, testcluster.Kubelet{})
	s.await(job, status.Running, "")
	s.forbid("DELETE", "j-master", func() error {
		return s.Delete(s.Context(), &corev1.Pod{ObjectMeta: s.meta("j-master-0")}, client.DryRunAll)
	})

	s.patch(job, `{"spec":{"runPolicy":{"activeDeadlineSeconds":1}}}`)
	s.awaitPods("j-master-0")
	eventually(s, func() error {
		if got := s.await(job, status.Failed, ""); !strings.Contains(fmt.Sprint(got.Warnings), "it is protected") {
			return fmt.Errorf("the warnings are %q", got.Warnings)
		}
		return nil
	})
	for _, sample := range []string{`jobkit_faults_total{job_namespace=%q,kind="PyTorchJob",reason="Refused"}`, `jobkit_jobs{job_namespace=%q,kind="PyTorchJob",state="Failed"} 1`} {
		eventually(s, func() error { return serves("http://"+address+"/metrics", fmt.Sprintf(sample, s.namespace)) })
	}
}

// table is what kubectl get prints of the namespace's jobs of a kind.
func (s site) table(path string) string {
	s.Helper()
	httpClient, err := rest.HTTPClientFor(s.Config)
	must(s, err)
	request, err := http.NewRequestWithContext(s.Context(), http.MethodGet, strings.TrimSuffix(s.Config.Host, "/")+fmt.Sprintf(path, s.namespace), nil)
	must(s, err)
	request.Header.Set("Accept", "application/json;as=Table;v=v1;g=meta.k8s.io")
	response, err := httpClient.Do(request)
	must(s, err)
	defer response.Body.Close()
	var table metav1.Table
	must(s, json.NewDecoder(response.Body).Decode(&table))
	return fmt.Sprint(table.Rows[0].Cells)
}

func (s site) awaitRow(path, want string) {
	s.Helper()
	eventually(s, func() error {
		if got := s.table(path); !strings.Contains(got, want) {
			return fmt.Errorf("want %q in %s", want, got)
		}
		return nil
	})
}

func testUndecodable(s site) {
	const path = "/apis/kubeflow.org/v1/namespaces/%s/pytorchjobs"
	job := s.torch("j", 1)
	s.create(job)
	s.operate()
	s.RunKubelet(s, s.namespace, testcluster.Kubelet{})
	s.awaitRow(path, "j Running 2/2 0")

	raw := &unstructured.Unstructured{}
	raw.SetGroupVersionKind(schema.GroupVersionKind{Group: "kubeflow.org", Version: "v1", Kind: "PyTorchJob"})
	must(s, s.get("j", raw))
	s.patch(raw, `{"spec":{"pytorchReplicaSpecs":{"Master":{"template":{"spec":{"overhead":{"cpu":"1e1.5"}}}}}}}`)
	s.awaitRow(path, "2/2 0 <nil> InvalidSpec")
	s.awaitRow(path, "spec.pytorchReplicaSpecs.Master.template.spec.overhead.cpu")
	s.patch(raw, `{"spec":{"runPolicy":{"activeDeadlineSeconds":1}}}`)
	s.awaitPods()
	s.awaitRow(path, "j Failed 0/2 0 <nil> DeadlineExceeded")
	must(s, s.Delete(s.Context(), raw))
}

func testCollected(s site) {
	job := &v1.PyTorchJob{ObjectMeta: s.meta("j"), Spec: pytorch.Spec{ReplicaSpecs: jobstest.Specs{"Worker": jobstest.Replicas(40, jobs.RestartNever)}}}
	s.create(job)
	s.operate()
	s.RunKubelet(s, s.namespace, testcluster.Kubelet{})
	s.await(job, status.Running, "")
	for _, pod := range s.Pods(s, s.namespace) {
		must(s, s.Status().Update(s.Context(), jobstest.PodBuilder{Pod: pod}.Exited(0, time.Now().Add(-time.Second)).Pod))
		must(s, s.Delete(s.Context(), pod, client.GracePeriodSeconds(0)))
	}
	if got := s.await(job, status.Succeeded, ""); got.Disruptions > 0 || len(s.Pods(s, s.namespace)) > 0 {
		s.Errorf("got %+v", got)
	}
}

func testOrphans(s site) {
	describe := func() *v1.MPIJob {
		roles := jobstest.Specs{"Launcher": jobstest.Replicas(1, ""), "Worker": jobstest.Replicas(2, jobs.RestartExitCode)}
		return &v1.MPIJob{ObjectMeta: s.meta("j"), Spec: mpi.Spec{Transport: mpi.SSH, ReplicaSpecs: roles}}
	}
	first, second := describe(), describe()
	s.create(first)
	s.operate()
	s.RunKubelet(s, s.namespace, testcluster.Kubelet{})
	s.await(first, status.Running, "")
	before, keys := s.Pods(s, s.namespace), &corev1.Secret{}
	must(s, s.get("j-ssh", keys))

	must(s, s.Delete(s.Context(), first, client.PropagationPolicy(metav1.DeletePropagationOrphan)))
	eventually(s, func() error { return s.Create(s.Context(), second) })
	s.await(second, status.Running, "")
	awaitOwned := func(objects ...client.Object) {
		for _, object := range objects {
			uid := object.GetUID()
			eventually(s, func() error {
				err := s.get(object.GetName(), object)
				if err == nil && (object.GetUID() != uid || !metav1.IsControlledBy(object, second) || object.GetLabels()["training.kubeflow.org/job-name"] != "j") {
					err = fmt.Errorf("%s is not the same object, with its owner and labels", object.GetName())
				}
				return err
			})
		}
	}
	awaitOwned(keys, before["j-launcher"], before["j-worker-0"], before["j-worker-1"])

	for _, object := range []client.Object{keys, before["j-worker-0"]} {
		s.patch(object, `{"metadata":{"labels":null}}`)
	}
	awaitOwned(keys, before["j-worker-0"])
	if got := s.await(second, status.Running, ""); got.Is(status.Stalled) || got.Disruptions > 0 {
		s.Errorf("got %+v", got)
	}
}

func testPermissions(s site) {
	// The user may do all but list ConfigMaps, and at first may not write a status or make a pod.
	role := func(name, rules string) string {
		return fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: %[1]s}, rules: [%[2]s]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: %[1]s}, roleRef: {kind: Role, name: %[1]s}, subjects: [{kind: User, name: limited}]}`, name, rules)
	}
	s.CreateYAML(s, s.namespace, role("reads", `{apiGroups: ["", kubeflow.org], resources: [pods, services, pytorchjobs, pytorchjobs/finalizers], verbs: [get, list, watch, update, patch, delete]},
  {apiGroups: ["", events.k8s.io], resources: [events, services], verbs: [create, patch]}`))
	probes, job := freeAddress(s), s.torch("j", 1)
	s.create(job)
	s.leaveStatus(job, `{"resourceKinds":["v1/ConfigMap"]}`)
	testcluster.Run(s, []string{"BE_THE_OPERATOR=1", "KUBECONFIG=" + s.Kubeconfig(s, "limited")},
		os.Args[0], "--metrics-bind-address=0", "--health-probe-bind-address="+probes, "--namespace="+s.namespace, "--enable-scheme=pytorchjob")
	s.RunKubelet(s, s.namespace, testcluster.Kubelet{})
	eventually(s, func() error {
		return serves("http://"+probes+"/readyz/pytorchjob", "needs permission to patch pytorchjobs.kubeflow.org/status, create pods")
	})
	eventually(s, func() error {
		var events corev1.EventList
		err := s.List(s.Context(), &events, client.InNamespace(s.namespace), client.MatchingFields{"reason": status.ReasonRefused})
		if err == nil && len(events.Items) == 0 {
			err = errors.New("no event tells of the refused status")
		}
		return err
	})

	s.CreateYAML(s, s.namespace, role("writes", `{apiGroups: ["", kubeflow.org], resources: [pods, pytorchjobs/status], verbs: [create, patch]}`))
	s.await(job, status.Running, "")
	s.await(job, status.Stalled, "Unreadable: the controller cannot read v1/ConfigMap")
	s.patch(job, `{"spec":{"runPolicy":{"suspend":true}}}`)
	s.awaitPods()
	eventually(s, func() error { return serves("http://"+probes+"/readyz", "ok") })
}

func testJobSetWaits(s site) {
	set := func(name string) *v1alpha2.JobSet {
		return &v1alpha2.JobSet{ObjectMeta: s.meta(name), Spec: jobset.Spec{ReplicatedJobs: []jobset.ReplicatedJob{fixture.Replicated("a", 1)}}}
	}
	s.forbid("CREATE", "refused", func() error {
		return s.Create(s.Context(), &corev1.Pod{ObjectMeta: s.meta("refused"), Spec: jobstest.Replicas(1, "").Template.Spec}, client.DryRunAll)
	})
	refused, pulling := set("refused"), set("pulling")
	s.create(refused, pulling)
	s.operate()
	s.await(refused, status.Reconciling, "it is protected")

	for _, pod := range s.Pods(s, s.namespace) {
		s.leaveStatus(pod, `{"containerStatuses":[{"name":"main","state":{"waiting":{"reason":"ImagePullBackOff"}}}]}`)
		s.await(pulling, status.Reconciling, "pod "+pod.Name+": container main: ImagePullBackOff")
	}
	s.awaitRow("/apis/jobset.x-k8s.io/v1alpha2/namespaces/%s/jobsets", "0/1 ChildWaiting")
}

func testInvalidAdmitted(s site) {
	admitted, other := s.torch("admitted", 1), s.torch("other", 1)
	admitted.Spec.RunPolicy.CleanPodPolicy = "Everything"
	other.Spec.RunPolicy.CleanPodPolicy = "Everything"
	admitted.Labels = map[string]string{"kueue.x-k8s.io/queue-name": "team"}
	s.create(other, admitted)
	s.operate("--invalid-job-limit=1s")
	s.await(admitted, status.Failed, status.ReasonInvalidSpec)
	s.await(other, status.Stalled, status.ReasonInvalidSpec)
}
