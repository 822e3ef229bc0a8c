package driver_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/jobkit/jobkit/examples/operator/api/kubeflow/v1"
	"github.com/jobkit/jobkit/internal/rigs/testcluster"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/driver"
	"github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/pytorch"
)

var must = testcluster.Must

// A race is one job on a real API server, whose passes the test takes in two halves.
type race struct {
	*testcluster.Cluster
	t      *testing.T
	driver *driver.Driver[*v1.PyTorchJob]
	job    *v1.PyTorchJob
}

// plan reads the job, and decides on a live snapshot.
func (r race) plan() jobs.Plan {
	r.t.Helper()
	must(r.t, r.Get(r.t.Context(), client.ObjectKeyFromObject(r.job), r.job))
	job, snapshot, err := r.driver.Observe(r.t.Context(), r.job, true)
	must(r.t, err)
	plan, err := jobs.Decide(job, snapshot)
	must(r.t, err)
	return plan
}

func (r race) apply(plan jobs.Plan) ctrl.Result {
	r.t.Helper()
	result, err := r.driver.Apply(r.t.Context(), r.job, plan)
	must(r.t, err)
	return result
}

// edit patches the stored object, and leaves the caller's copy stale.
func (r race) edit(object client.Object, patch string) {
	r.t.Helper()
	must(r.t, r.Patch(r.t.Context(), object.DeepCopyObject().(client.Object), client.RawPatch(types.MergePatchType, []byte(patch))))
}

func (r race) worker() *corev1.Pod { return r.Pods(r.t, r.job.Namespace)["j-worker-0"] }

func TestAStalePlanDoesNoHarm(t *testing.T) {
	c := testcluster.Start(t, "../../examples/operator/config/crd", v1.AddToScheme)
	var mgr ctrl.Manager
	c.Manage(t, func(m ctrl.Manager) error {
		mgr = m
		return nil
	})
	for name, test := range map[string]func(race){
		"the status write is locked":            testStatusLock,
		"an unchanged status is locked too":     testUnchangedStatusLock,
		"a delete spares a successor":           testUIDPrecondition,
		"an update is locked":                   testUpdateLock,
		"the TTL spares a job that has changed": testTTLPrecondition,
	} {
		t.Run(name, func(t *testing.T) {
			d, err := driver.New(mgr, config)
			must(t, err)
			job := &v1.PyTorchJob{Spec: pytorch.Spec{ReplicaSpecs: jobstest.Specs{"Worker": jobstest.Replicas(1, jobs.RestartExitCode)}}}
			job.Namespace, job.Name = c.Namespace(t), "j"
			must(t, c.Create(t.Context(), job))
			r := race{Cluster: c, t: t, driver: d, job: job}
			r.apply(r.plan())
			test(r)
		})
	}
}

func (r race) exit(code int32) {
	r.t.Helper()
	must(r.t, r.Status().Update(r.t.Context(), jobstest.PodBuilder{Pod: r.worker()}.Exited(code, jobstest.Epoch()).Pod))
}

func testStatusLock(r race) {
	r.exit(137)
	stale := r.plan()
	r.edit(r.job, `{"metadata":{"labels":{"changed":"yes"}}}`)
	result := r.apply(stale)

	current := r.plan()
	if r.job.Status.Failures != 0 || r.worker() == nil || result.RequeueAfter == 0 {
		r.t.Fatalf("a stale plan was carried out, or is not tried again: %+v, %v", r.job.Status, result)
	}
	r.apply(current)
	r.plan()
	if r.job.Status.Failures != 1 || r.worker() != nil {
		r.t.Errorf("a current plan was not carried out: %+v", r.job.Status)
	}
}

func testUnchangedStatusLock(r race) {
	must(r.t, r.Delete(r.t.Context(), r.worker()))
	stale := r.plan()
	stale.Status = r.job.Status
	r.edit(r.job, `{"spec":{"runPolicy":{"suspend":true}}}`)
	r.apply(stale)
	if len(stale.Create) != 1 || r.worker() != nil {
		r.t.Errorf("of %d planned pods, one was made for a suspended job", len(stale.Create))
	}
}

func testUIDPrecondition(r race) {
	r.exit(137)
	plan := r.plan()
	must(r.t, r.Delete(r.t.Context(), r.worker()))
	successor := &corev1.Pod{Spec: jobstest.Replicas(1, "").Template.Spec}
	successor.Namespace, successor.Name = r.job.Namespace, "j-worker-0"
	must(r.t, r.Create(r.t.Context(), successor))
	r.apply(plan)
	if len(plan.Delete) != 1 || r.worker() == nil {
		r.t.Errorf("the deletions %v removed a pod that only has the same name", plan.Delete)
	}
}

func testUpdateLock(r race) {
	service := &corev1.Service{}
	must(r.t, r.Get(r.t.Context(), client.ObjectKeyFromObject(r.job), service))
	r.edit(service, `{"spec":{"publishNotReadyAddresses":false}}`)
	plan := r.plan()
	r.edit(service, `{"metadata":{"labels":{"changed":"yes"}}}`)
	r.apply(plan)

	service = &corev1.Service{}
	must(r.t, r.Get(r.t.Context(), client.ObjectKeyFromObject(r.job), service))
	if len(plan.Update) != 1 || service.Spec.PublishNotReadyAddresses {
		r.t.Errorf("of %d planned updates, one was made to an object that had changed", len(plan.Update))
	}
}

func testTTLPrecondition(r race) {
	r.exit(0)
	r.edit(r.job, `{"spec":{"runPolicy":{"ttlSecondsAfterFinished":0}}}`)
	plan := r.plan()
	r.edit(r.job, `{"spec":{"runPolicy":{"ttlSecondsAfterFinished":3600}}}`)
	r.apply(plan)
	if err := r.Get(r.t.Context(), client.ObjectKeyFromObject(r.job), r.job); !plan.DeleteJob || err != nil {
		r.t.Errorf("deletion was planned: %t, and reading the job gives %v", plan.DeleteJob, err)
	}
}
