package main

import (
	"fmt"
	"maps"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/examples/operator/api/jobset/v1alpha2"
	v1 "github.com/jobkit/jobkit/examples/operator/api/kubeflow/v1"
	"github.com/jobkit/jobkit/internal/fixture"
	"github.com/jobkit/jobkit/internal/testcluster"
	"github.com/jobkit/jobkit/jobs/jobset"
	"github.com/jobkit/jobkit/jobs/queue"
	"github.com/jobkit/jobkit/status"
)

// A tenant has a namespace, and a pool of two nodes with 4 CPUs and 4 GPUs each.
type tenant struct {
	site
	told *exitWhenTold
}

func newTenant(t *testing.T, c *testcluster.Cluster, taints ...corev1.Taint) tenant {
	t.Helper()
	s := tenant{newSite(t, c), &exitWhenTold{}}
	s.RunKubelet(t, s.namespace, testcluster.Kubelet{Bound: true, Exit: s.told.exit})
	for _, name := range []string{"-a", "-b"} {
		node := fixture.Node(s.namespace+name, "cpu", "4", fixture.GPU, "4")
		node.Labels["pool"] = s.namespace
		node.Spec.Taints = taints
		s.create(node)
	}
	return s
}

func (s tenant) useOneGPU(pod *corev1.PodSpec) {
	pod.NodeSelector = map[string]string{"pool": s.namespace}
	pod.Containers[0].Resources.Limits = fixture.Resources(fixture.GPU, "1")
}

// job has pods with one GPU each, in the tenant's pool.
func (s tenant) job(name string, pods int32) *v1.PyTorchJob {
	job := s.torch(name, pods-1)
	for role, spec := range job.Spec.ReplicaSpecs {
		s.useOneGPU(&spec.Template.Spec)
		job.Spec.ReplicaSpecs[role] = spec
	}
	return job
}

// TestTheQueueAmongTenants has one operator for all namespaces, and the real scheduler.
func TestTheQueueAmongTenants(t *testing.T) {
	c := testcluster.StartWithFlags(t, "config/crd", map[string]string{"enable-admission-plugins": "ExtendedResourceToleration"}, v1.AddToScheme, v1alpha2.AddToScheme)
	install(t, c)
	c.RunScheduler(t)
	c.RunControllers(t)
	site{c, t, ""}.operate("--queue", "--queue-policy=ShortestFirst")
	for name, test := range map[string]func(tenant){
		"a job over its quota gives up its grant":    testQuota,
		"an unwritable status stops no other job":    testUnwritableStatus,
		"a LimitRange's defaults count":              testLimitRange,
		"a grant that the scheduler refuses is left": testRefusedGrant,
		"a lost status costs no pod":                 testLostStatus,
		"a JobSet waits its turn":                    testQueuedJobSet,
	} {
		t.Run(name, func(t *testing.T) { test(newTenant(t, c)) })
	}
	t.Run("tolerations from admission count", func(t *testing.T) {
		s := newTenant(t, c, corev1.Taint{Key: fixture.GPU, Effect: corev1.TaintEffectNoSchedule})
		job := s.job("j", 2)
		s.create(job)
		s.await(job, status.Running, "")
	})
}

func testQuota(s tenant) {
	poor := newSite(s.TB, s.Cluster)
	quota := &corev1.ResourceQuota{ObjectMeta: poor.meta("q"), Spec: corev1.ResourceQuotaSpec{Hard: fixture.Resources("pods", "2")}}
	s.create(quota)
	quota.Status = corev1.ResourceQuotaStatus{Hard: quota.Spec.Hard, Used: fixture.Resources("pods", "2")}
	must(s, s.Status().Update(s.Context(), quota))
	refused, other := s.job("refused", 8), s.job("other", 8)
	refused.Namespace = poor.namespace
	s.create(refused)
	poor.await(refused, status.Reconciling, "exceeded quota")
	s.create(other)
	s.await(other, status.Running, "")
	must(s, s.Delete(s.Context(), refused))
}

func testUnwritableStatus(s tenant) {
	s.CreateYAML(s, "", `
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: no-grant}, spec: {
  matchConstraints: {resourceRules: [{apiGroups: [kubeflow.org], apiVersions: [v1], operations: [UPDATE], resources: [pytorchjobs/status], resourceNames: [unwritable]}]},
  validations: [{expression: "!has(object.status.grant)"}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: no-grant}, spec: {policyName: no-grant, validationActions: [Deny]}}`)
	unwritable, other := s.job("unwritable", 8), s.job("other", 8)
	unwritable.Spec.RunPolicy.Suspend = true
	s.create(unwritable)
	eventually(s, func() error { // a policy takes a moment to apply
		s.await(unwritable, status.Suspended, "")
		unwritable.Status.Grant = &status.Grant{EnqueueTime: unwritable.CreationTimestamp}
		if err := s.Status().Update(s.Context(), unwritable, client.DryRunAll); !apierrors.IsInvalid(err) {
			return fmt.Errorf("the policy does not apply yet: %w", err)
		}
		return nil
	})
	s.patch(unwritable, `{"spec":{"runPolicy":{"suspend":false}}}`)
	s.await(unwritable, status.Reconciling, queue.ReasonQueued)
	s.create(other)
	s.await(other, status.Running, "")
}

func testLimitRange(s tenant) {
	defaults := corev1.LimitRangeItem{Type: corev1.LimitTypeContainer, DefaultRequest: fixture.Resources("cpu", "2")}
	s.create(&corev1.LimitRange{ObjectMeta: s.meta("defaults"), Spec: corev1.LimitRangeSpec{Limits: []corev1.LimitRangeItem{defaults}}})
	job := s.job("j", 4)
	s.create(job)
	if grant := s.await(job, status.Running, "").Grant; grant.RetryTime != nil {
		s.Errorf("the first grant did not hold: %+v", grant)
	}
}

// The queue does not look at host ports, so it puts both pods on one node.
func testRefusedGrant(s tenant) {
	job := s.job("j", 2)
	for _, spec := range job.Spec.ReplicaSpecs {
		spec.Template.Spec.Containers[0].Ports = []corev1.ContainerPort{{ContainerPort: 80, HostPort: 80}}
	}
	s.create(job)
	eventually(s, func() error {
		if got := s.await(job, status.Running, ""); got.Total().Ready != 2 || got.Failures > 0 {
			return fmt.Errorf("the status is %+v", got)
		}
		return nil
	})
}

func testLostStatus(s tenant) {
	job := s.job("j", 6)
	s.create(job)
	s.await(job, status.Running, "")
	before := s.Pods(s, s.namespace)
	must(s, s.Status().Patch(s.Context(), job, client.RawPatch(types.MergePatchType, []byte(`{"status":null}`))))
	eventually(s, func() error {
		if grant := s.await(job, status.Running, "").Grant; grant == nil || grant.AdmitTime == nil {
			return fmt.Errorf("the grant is %+v", grant)
		}
		return nil
	})
	same := func(a, b *corev1.Pod) bool { return a.UID == b.UID && b.DeletionTimestamp == nil }
	if !maps.EqualFunc(before, s.Pods(s, s.namespace), same) {
		s.Error("a pod was replaced")
	}
}

func testQueuedJobSet(s tenant) {
	workers := fixture.Replicated("workers", 6)
	s.useOneGPU(&workers.Template.Spec.Template.Spec)
	set := &v1alpha2.JobSet{ObjectMeta: s.meta("set"), Spec: jobset.Spec{ReplicatedJobs: []jobset.ReplicatedJob{workers}}}
	first, last := s.job("first", 4), s.job("last", 4)
	s.create(first)
	s.await(first, status.Running, "")
	s.create(set)
	s.await(set, status.Reconciling, "waiting for room")
	s.told.Store("first", true)
	s.await(set, status.Running, "")
	s.create(last)
	s.await(last, status.Reconciling, "waiting for room")
	s.told.Store("set", true)
	s.await(last, status.Running, "")
}
