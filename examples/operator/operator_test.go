package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/examples/internal/kinds"
	v1 "github.com/jobkit/jobkit/examples/operator/api/kubeflow/v1"
	"github.com/jobkit/jobkit/gang"
	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/internal/rigs/testcluster"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/mpi"
	"github.com/jobkit/jobkit/pytorch"
	"github.com/jobkit/jobkit/status"
	"github.com/jobkit/jobkit/tensorflow"
)

func TestOperator(t *testing.T) {
	c := newCluster(t)
	for _, test := range []struct {
		name string
		run  func(site)
	}{
		{"each kind runs to its end under the operator's RBAC", testKinds},
		{"one bad job does not stop the others", testBadJobs},
		{"a refusal shows until it passes", testRefusals},
		{"a pod on a node that has gone is forced", testForce},
		{"a PodGroup follows once its CRD is installed", testGang},
		{"replicas run as SharePods", testSharePods},
		{"Kubeflow's jobs are taken over", testKubeflowTakeover},
		{"mpi-operator's jobs are taken over", testMPIOperatorTakeover},
		{"the CRDs have upstream's defaults and rules", testSchemas},
		{"a CRD that drops fields stops the job", testOldCRD},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(newSite(t, c)) })
	}
}

func testKinds(s site) {
	address := freeAddress(s)
	s.operate("--leader-elect", "--leader-election-namespace=jobkit", "--metrics-bind-address="+address)
	var told exitWhenTold
	s.RunKubelet(s, s.namespace, testcluster.Kubelet{Exit: told.exit})

	one, two := jobstest.Replicas(1, ""), jobstest.Replicas(2, "")
	cleaned := jobs.RunPolicy{CleanPodPolicy: jobs.CleanAll, TTLSecondsAfterFinished: ptr.To[int32](0)}
	elastic := &v1.PyTorchJob{ObjectMeta: s.meta("elastic"), Spec: pytorch.Spec{ReplicaSpecs: jobstest.Specs{"Worker": two}, ElasticPolicy: &pytorch.ElasticPolicy{
		MinReplicas: ptr.To[int32](1), MaxReplicas: ptr.To[int32](3), Metrics: []autoscalingv2.MetricSpec{{Type: "Resource", Resource: &autoscalingv2.ResourceMetricSource{
			Name: "cpu", Target: autoscalingv2.MetricTarget{Type: "Utilization", AverageUtilization: ptr.To[int32](80)},
		}}},
	}}}
	all := []kinds.Job{
		elastic,
		&v1.TFJob{ObjectMeta: s.meta("tf"), Spec: tensorflow.Spec{ReplicaSpecs: jobstest.Specs{"PS": one, "Worker": two}}},
		&v1.MPIJob{ObjectMeta: s.meta("exec"), Spec: mpi.Spec{ReplicaSpecs: jobstest.Specs{"Launcher": one, "Worker": two}}},
		&v1.MPIJob{ObjectMeta: s.meta("ssh"), Spec: mpi.Spec{Transport: mpi.SSH, ReplicaSpecs: jobstest.Specs{"Launcher": one, "Worker": two}}},
	}
	brief := s.torch("brief", 1)
	brief.Spec.RunPolicy = cleaned
	told.Store("brief", true)
	s.create(brief)
	for _, job := range all {
		s.create(job)
		s.await(job, status.Running, "")
	}

	scale := &autoscalingv1.Scale{}
	must(s, s.SubResource("scale").Get(s.Context(), elastic, scale))
	must(s, s.get("elastic", &autoscalingv2.HorizontalPodAutoscaler{}))
	if scale.Spec.Replicas != 2 || !strings.Contains(scale.Status.Selector, "job-name=elastic") {
		s.Errorf("got %+v", scale)
	}
	for pod, want := range map[string]bool{"exec-worker-1": true, "tf-worker-1": false} {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User:               "system:serviceaccount:" + s.namespace + ":exec-launcher",
			ResourceAttributes: &authorizationv1.ResourceAttributes{Namespace: s.namespace, Verb: "create", Resource: "pods", Subresource: "exec", Name: pod},
		}}
		if s.create(review); review.Status.Allowed != want {
			s.Errorf("the launcher may exec into %s: %t", pod, review.Status.Allowed)
		}
	}
	for _, job := range all {
		told.Store(job.GetName(), true)
		s.await(job, status.Succeeded, "")
	}

	eventually(s, func() error {
		var events eventsv1.EventList
		err := s.List(s.Context(), &events, client.InNamespace(s.namespace), client.MatchingFields{"regarding.name": "tf"})
		if err == nil && len(events.Items) != 3 {
			err = fmt.Errorf("want the events Created, Running and Succeeded, got %v", events.Items)
		}
		return err
	})
	for _, counter := range []string{`successful_total{framework="mpi",job_namespace=%q} 2`, `created_total{framework="pytorch",job_namespace=%q} 2`, `deleted_total{framework="pytorch",job_namespace=%q} 1`} {
		eventually(s, func() error {
			return serves("http://"+address+"/metrics", "training_operator_jobs_"+fmt.Sprintf(counter, s.namespace))
		})
	}
}

func serves(url, want string) error {
	response, err := http.Get(url)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); !strings.Contains(string(body), want) {
		return fmt.Errorf("no %s", want)
	}
	return nil
}

func testBadJobs(s site) {
	const manifest = `{apiVersion: kubeflow.org/v1, kind: PyTorchJob, metadata: {name: %s}, spec: {nprocPerNode: "%d",
  pytorchReplicaSpecs: {Master: {template: {spec: {containers: [{name: a, image: a, resources: {limits: {cpu: %q}}}]}}}}}}`
	s.CreateYAML(s, s.namespace, fmt.Sprintf(manifest, "bad", 4, "1e-99999999"))
	s.CreateYAML(s, s.namespace, fmt.Sprintf(manifest, "good", 4, "1"))
	s.operate("--enable-scheme=PyTorchJob")
	s.await(s.torch("good", 0), status.Created, "")

	bad := &unstructured.Unstructured{}
	bad.SetGroupVersionKind(schema.GroupVersionKind{Group: "kubeflow.org", Version: "v1", Kind: "PyTorchJob"})
	eventually(s, func() error {
		if err := s.get("bad", bad); err != nil || strings.Contains(fmt.Sprint(bad.Object["status"]), "cannot be decoded") {
			return err
		}
		return fmt.Errorf("its status is %v", bad.Object["status"])
	})
	must(s, s.Delete(s.Context(), bad))
}

func testRefusals(s site) {
	squatter := &corev1.Pod{ObjectMeta: s.meta("j-worker-0"), Spec: jobstest.Replicas(1, "").Template.Spec}
	job, unsound := s.torch("j", 1), s.torch("unsound", 1)
	unsound.Spec.ReplicaSpecs["Master"].Template.Spec.Containers[0].ImagePullPolicy = "Sometimes"
	s.create(squatter, job, unsound)
	s.operate()
	s.RunKubelet(s, s.namespace, testcluster.Kubelet{})
	s.await(unsound, status.Stalled, "imagePullPolicy")
	s.await(job, status.Stalled, "NameTaken: Pod "+s.namespace+"/j-worker-0")
	must(s, s.Delete(s.Context(), squatter))
	if got := s.await(job, status.Running, ""); got.Is(status.Stalled) || s.Pods(s, s.namespace)["unsound-worker-0"] == nil {
		s.Errorf("got %v, or one role's refusal held up another role", got.Conditions)
	}
}

func testForce(s site) {
	job := s.torch("j", 0)
	job.Spec.RunPolicy.ForceDeleteAfterSeconds = ptr.To[int64](1)
	master := job.Spec.ReplicaSpecs["Master"]
	master.Template.Spec.NodeName = "gone"
	job.Spec.ReplicaSpecs["Master"] = master
	s.create(job)
	s.operate()
	pod := &corev1.Pod{}
	eventually(s, func() error { return s.get("j-master-0", pod) })
	must(s, s.Delete(s.Context(), pod, client.GracePeriodSeconds(1)))
	s.replacement(pod)
	s.await(job, status.Restarting, "j-master-0 was disrupted")
}

func testGang(s site) {
	s.CreateYAML(s, "", `{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 10}`)
	job := s.torch("j", 2)
	workers := fixture.Limited(job.Spec.ReplicaSpecs["Worker"], "cpu", "3")
	workers.Template.Spec.PriorityClassName = "high"
	job.Spec.ReplicaSpecs["Worker"], job.Spec.RunPolicy.SchedulingPolicy = workers, &jobs.SchedulingPolicy{MinAvailable: ptr.To[int32](2)}
	s.create(job)
	s.operate("--gang-scheduler-name=volcano")
	s.RunKubelet(s, s.namespace, testcluster.Kubelet{})
	s.await(job, status.Stalled, "install its CRD")

	s.CreateYAML(s, "", testcluster.SchemalessCRD("podgroups", gang.Volcano().Kind))
	s.await(job, status.Reconciling, gang.ReasonNotAdmitted)
	group := &unstructured.Unstructured{}
	group.SetGroupVersionKind(gang.Volcano().Kind)
	if must(s, s.get("j", group)); fmt.Sprint(group.Object["spec"]) != "map[minMember:2 minResources:map[cpu:6]]" {
		s.Errorf("want the two pods of higher priority, got %v", group.Object["spec"])
	}
	s.patch(group, `{"status":{"phase":"Inqueue"}}`)
	s.await(job, status.Running, "")
}

func testSharePods(s site) {
	kind := schema.GroupVersionKind{Group: "kubeshare.nthu", Version: "v1", Kind: "SharePod"}
	s.CreateYAML(s, "", testcluster.SchemalessCRD("sharepods", kind))
	job := &v1.TFJob{ObjectMeta: s.meta("j"), Spec: tensorflow.Spec{ReplicaSpecs: jobstest.Specs{"Worker": jobstest.Replicas(1, "")}}}
	job.Annotations = map[string]string{"DRAGON_KUBESHARE": "true"}
	s.create(job)
	s.operate()
	sharePod := &unstructured.Unstructured{}
	sharePod.SetGroupVersionKind(kind)
	eventually(s, func() error { return s.get("j-worker-0", sharePod) })
	s.patch(sharePod, `{"status":{"PodStatus":{"phase":"Succeeded"}}}`)
	s.await(job, status.Succeeded, "")
}

// testOldCRD comes last, since it changes the cluster's CRD for a while.
func testOldCRD(s site) {
	crd := &unstructured.Unstructured{}
	crd.SetGroupVersionKind(schema.GroupVersionKind{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"})
	crd.SetName("pytorchjobs.kubeflow.org")
	rename := func(from, to string) {
		const fields = "/spec/versions/0/schema/openAPIV3Schema/properties/status/properties/"
		must(s, s.Patch(s.Context(), crd, client.RawPatch(types.JSONPatchType, fmt.Appendf(nil, `[{"op":"move","from":"%s","path":"%s"}]`, fields+from, fields+to))))
	}
	rename("childKind", "other")
	probe := s.torch("probe", 0)
	probe.Spec.RunPolicy.ManagedBy = "example.com/nobody"
	s.create(probe)
	eventually(s, func() error { // the server takes a moment to change schemas
		probe.Status.ChildKind = "v1/Pod"
		if err := s.Status().Update(s.Context(), probe); err != nil || probe.Status.ChildKind == "" {
			return err
		}
		return errors.New("the field is still stored")
	})

	job := s.torch("j", 1)
	s.create(job)
	s.operate()
	if s.await(job, status.Stalled, status.ReasonStatusFieldsDropped); len(s.Pods(s, s.namespace)) > 0 {
		s.Error("it has pods")
	}
	rename("other", "childKind")
	s.RunKubelet(s, s.namespace, testcluster.Kubelet{})
	s.await(job, status.Running, "")
}
