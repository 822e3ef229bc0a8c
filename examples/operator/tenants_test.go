package main

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/examples/operator/api/jobset/v1alpha2"
	v1 "github.com/jobkit/jobkit/examples/operator/api/kubeflow/v1"
	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/internal/rigs/testcluster"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobset"
	"github.com/jobkit/jobkit/jobs/queue"
	"github.com/jobkit/jobkit/pytorch"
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
	// The operator reads these once a minute.
	c.CreateYAML(t, "", `{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: usual}, value: 1}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1000}`)
	c.RunControllers(t)
	site{c, t, ""}.operate("--queue", "--queue-policy=ShortestFirst")
	for name, test := range map[string]func(tenant){
		"a job over its quota gives up its grant":        testQuota,
		"nobody shrinks for a job over its quota":        testQuotaShrinksNobody,
		"a class that a quota forbids gives no priority": testForbiddenClass,
		"a mistyped scheduler holds no room":             testMistypedScheduler,
		"an unwritable status stops no other job":        testUnwritableStatus,
		"a LimitRange's defaults count":                  testLimitRange,
		"a grant that the scheduler refuses is left":     testRefusedGrant,
		"a lost status costs no pod":                     testLostStatus,
		"a JobSet waits its turn":                        testQueuedJobSet,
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

// neighbour is another namespace, with a quota of which so many pods are used.
func (s tenant) neighbour(spec corev1.ResourceQuotaSpec, used string) site {
	other := newSite(s.TB, s.Cluster)
	quota := &corev1.ResourceQuota{ObjectMeta: other.meta("q"), Spec: spec}
	s.create(quota)
	quota.Status = corev1.ResourceQuotaStatus{Hard: spec.Hard, Used: fixture.Resources("pods", used)}
	must(s, s.Status().Update(s.Context(), quota))
	return other
}

// wantUndisturbedBy runs a job that could give way, and then submits one of another namespace that must wait.
func (s tenant) wantUndisturbedBy(running, intruder *v1.PyTorchJob, other site, says string) {
	s.create(running)
	before := s.await(running, status.Running, "").Grant
	intruder.Namespace = other.namespace
	s.create(intruder)
	other.await(intruder, status.Reconciling, says)
	if after := s.await(running, status.Running, "").Grant; !slices.Equal(before.Placements, after.Placements) {
		s.Errorf("the grant went from %v to %v", before.Placements, after.Placements)
	}
	must(s, s.Delete(s.Context(), intruder))
}

// shrinkable has all 8 GPUs, and can do with 2.
func (s tenant) shrinkable() *v1.PyTorchJob {
	job := s.job("elastic", 8)
	job.Spec.ElasticPolicy = &pytorch.ElasticPolicy{MinReplicas: ptr.To[int32](1), MaxReplicas: ptr.To[int32](7)}
	return job
}

func testQuotaShrinksNobody(s tenant) {
	poor := s.neighbour(corev1.ResourceQuotaSpec{Hard: fixture.Resources("pods", "2")}, "0")
	s.wantUndisturbedBy(s.shrinkable(), s.job("intruder", 4), poor, "exceeded quota q in pods")
}

func testForbiddenClass(s tenant) {
	scope := corev1.ScopedResourceSelectorRequirement{ScopeName: corev1.ResourceQuotaScopePriorityClass, Operator: corev1.ScopeSelectorOpIn, Values: []string{"high"}}
	forbidden := corev1.ResourceQuotaSpec{Hard: fixture.Resources("pods", "0"), ScopeSelector: &corev1.ScopeSelector{MatchExpressions: []corev1.ScopedResourceSelectorRequirement{scope}}}
	running, intruder := s.shrinkable(), s.job("intruder", 4)
	running.Spec.RunPolicy.SchedulingPolicy = &jobs.SchedulingPolicy{PriorityClass: "usual"}
	intruder.Spec.RunPolicy.SchedulingPolicy = &jobs.SchedulingPolicy{PriorityClass: "high"}
	s.wantUndisturbedBy(running, intruder, s.neighbour(forbidden, "0"), "waiting for room")
}

func testMistypedScheduler(s tenant) {
	idle, other := s.job("idle", 8), s.job("other", 8)
	for role, spec := range idle.Spec.ReplicaSpecs {
		spec.Template.Spec.SchedulerName = "vulcano"
		idle.Spec.ReplicaSpecs[role] = spec
	}
	s.create(idle)
	s.await(idle, status.Reconciling, status.ReasonStarting)
	s.create(other)
	s.await(other, status.Running, "")
	must(s, s.Delete(s.Context(), idle))
}

func testQuota(s tenant) {
	poor := s.neighbour(corev1.ResourceQuotaSpec{Hard: fixture.Resources("pods", "2")}, "2")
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
