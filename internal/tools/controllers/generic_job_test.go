// Package controllers_test builds package admission into Kueue's jobframework, which the library itself never imports.
package controllers_test

import (
	"context"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
	"sigs.k8s.io/kueue/pkg/controller/jobframework"
	"sigs.k8s.io/kueue/pkg/podset"
	kueuetesting "sigs.k8s.io/kueue/pkg/util/testing"
	"sigs.k8s.io/kueue/pkg/webhooks"

	v1 "github.com/jobkit/jobkit/examples/operator/api/kubeflow/v1"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/admission"
	"github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/pytorch"
)

var kind = schema.GroupVersionKind{Group: "kubeflow.org", Version: "v1", Kind: "PyTorchJob"}

// genericJob is a whole integration.
type genericJob struct{ object v1.PyTorchJob }

func (j *genericJob) view() jobs.Job {
	job := j.object.Spec.Job(pytorch.Options{})
	job.Owner = jobs.OwnerOf(kind, &j.object)
	job.Status = j.object.Status
	return admission.Admitted(&j.object, job)
}

func (j *genericJob) Object() client.Object        { return &j.object }
func (j *genericJob) GVK() schema.GroupVersionKind { return kind }
func (j *genericJob) IsSuspended() bool            { return j.object.Spec.RunPolicy.Suspend }
func (j *genericJob) Suspend()                     { j.object.Spec.RunPolicy.Suspend = true }
func (j *genericJob) IsActive() bool               { return admission.HoldsResources(j.view()) }
func (j *genericJob) PodsReady(context.Context, client.Client) bool {
	return admission.PodsReady(j.view())
}

func (j *genericJob) Finished(context.Context) (string, bool, bool) {
	return admission.Finished(j.view())
}

func (j *genericJob) PodSets(context.Context, client.Client) (all []kueue.PodSet, err error) {
	sets, err := admission.PodSets(j.view())
	for _, set := range sets {
		all = append(all, kueue.PodSet{Name: kueue.NewPodSetReference(set.Name), Count: set.Count, MinCount: set.MinCount, Template: set.Template})
	}
	return all, err
}

func (j *genericJob) RunWithPodSetsInfo(_ context.Context, _ client.Client, infos []podset.PodSetInfo) error {
	given := map[string]admission.Directives{}
	for _, info := range infos {
		given[string(info.Name)] = admission.Directives{
			Count: &info.Count, Labels: info.Labels, Annotations: info.Annotations,
			NodeSelector: info.NodeSelector, Tolerations: info.Tolerations, SchedulingGates: info.SchedulingGates,
		}
	}
	admission.Store(&j.object, given)
	j.object.Spec.RunPolicy.Suspend = false
	return nil
}

func (j *genericJob) RestorePodSetsInfo(context.Context, []podset.PodSetInfo) bool {
	return admission.Store(&j.object, nil)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// The test plays Kueue's scheduler. The reconciler, and the validation of Workloads, are Kueue's own.
func TestKueuesReconcilerAdmitsAJobInPartAndEvictsIt(t *testing.T) {
	ctx := t.Context()
	job := &genericJob{}
	job.object.ObjectMeta = metav1.ObjectMeta{Namespace: "team", Name: "j", UID: "j", Labels: map[string]string{"kueue.x-k8s.io/queue-name": "team"}}
	job.object.Spec = pytorch.Spec{
		RunPolicy:     jobs.RunPolicy{Suspend: true},
		ReplicaSpecs:  jobstest.Specs{"Master": jobstest.Replicas(1, ""), "Worker": jobstest.Replicas(4, "")},
		ElasticPolicy: &pytorch.ElasticPolicy{MinReplicas: ptr.To[int32](2), MaxReplicas: ptr.To[int32](5)},
	}
	flavor := &kueue.ResourceFlavor{ObjectMeta: metav1.ObjectMeta{Name: "spot"}}
	flavor.Spec.NodeLabels = map[string]string{"pool": "spot"}
	flavor.Spec.Tolerations = []corev1.Toleration{{Key: "spot", Operator: corev1.TolerationOpExists}}

	builder := kueuetesting.NewClientBuilder(func(scheme *runtime.Scheme) error { v1.AddToScheme(scheme); return nil }).
		WithObjects(&job.object, flavor, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "team"}}).
		WithStatusSubresource(&kueue.Workload{}).
		WithInterceptorFuncs(interceptor.Funcs{SubResourcePatch: kueuetesting.TreatSSAAsStrategicMerge})
	must(t, jobframework.SetupWorkloadOwnerIndex(ctx, kueuetesting.AsIndexer(builder), kind))
	c := builder.Build()
	reconciler := jobframework.NewReconciler(c, &events.FakeRecorder{})

	// settle has Kueue make some passes, and returns the job's one Workload.
	settle := func() *kueue.Workload {
		key := client.ObjectKeyFromObject(&job.object)
		for range 3 {
			_, err := reconciler.ReconcileGenericJob(ctx, ctrl.Request{NamespacedName: key}, &genericJob{})
			must(t, err)
		}
		*job = genericJob{}
		var list kueue.WorkloadList
		must(t, c.Get(ctx, key, &job.object))
		must(t, c.List(ctx, &list))
		if len(list.Items) != 1 {
			t.Fatalf("there are %d Workloads", len(list.Items))
		}
		return &list.Items[0]
	}
	say := func(workload *kueue.Workload, kinds ...string) {
		for _, kind := range kinds {
			meta.SetStatusCondition(&workload.Status.Conditions, metav1.Condition{Type: kind, Status: metav1.ConditionTrue, Reason: "Preempted"})
		}
		must(t, c.Status().Update(ctx, workload))
	}

	workload := settle()
	must(t, webhooks.ValidateWorkload(workload, nil).ToAggregate())
	workers := workload.Spec.PodSets[1]
	if workload.Spec.PodSets[0].MinCount != nil || workers.Count != 4 || ptr.Deref(workers.MinCount, 0) < 1 {
		t.Fatalf("it asks for %+v", workload.Spec.PodSets)
	}

	flavors := map[corev1.ResourceName]kueue.ResourceFlavorReference{corev1.ResourceCPU: "spot"}
	workload.Status.Admission = &kueue.Admission{ClusterQueue: "all", PodSetAssignments: []kueue.PodSetAssignment{
		{Name: "master", Count: ptr.To[int32](1), Flavors: flavors}, {Name: "worker", Count: workers.MinCount, Flavors: flavors},
	}}
	say(workload, kueue.WorkloadQuotaReserved, kueue.WorkloadAdmitted)
	workload = settle()
	run := jobstest.Play(t, job.view())
	if got := len(run.Children()); job.IsSuspended() || got != 1+int(*workers.MinCount) || run.Pod("worker-0").Spec.NodeSelector["pool"] != "spot" {
		t.Fatalf("it has %d pods, under %v", got, job.object.Annotations)
	}

	say(workload, kueue.WorkloadEvicted)
	workload = settle()
	if !job.IsSuspended() || len(job.object.Annotations) > 0 || meta.IsStatusConditionTrue(workload.Status.Conditions, kueue.WorkloadQuotaReserved) {
		t.Errorf("after its eviction, the job is %+v and the Workload %+v", job.object.ObjectMeta, workload.Status)
	}
}
