package driver_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	v1 "github.com/jobkit/jobkit/examples/operator/api/kubeflow/v1"
	"github.com/jobkit/jobkit/internal/testcluster"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/driver"
	"github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/pytorch"
	"github.com/jobkit/jobkit/status"
)

var config = driver.Config[*v1.PyTorchJob]{
	Name: "example.com/operator",
	Describe: func(object *v1.PyTorchJob) jobs.Job {
		job := object.Spec.Job(pytorch.Options{})
		job.Status = object.Status
		return job
	},
	SetStatus: func(object *v1.PyTorchJob, s status.Job) { object.Status = s },
}

func Example() {
	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{})
	if err != nil {
		log.Fatal(err)
	}
	v1.AddToScheme(mgr.GetScheme())
	if err := driver.Register(mgr, config); err != nil {
		log.Fatal(err)
	}
	log.Fatal(mgr.Start(ctrl.SetupSignalHandler()))
}

// ownReconciler stands between observe and apply, and labels every pod on the way.
func ownReconciler(mgr ctrl.Manager) error {
	d, err := driver.New(mgr, config)
	if err != nil {
		return err
	}
	pass := func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		object := &v1.PyTorchJob{}
		if err := mgr.GetClient().Get(ctx, request.NamespacedName, object); apierrors.IsNotFound(err) {
			d.Forget(request.NamespacedName)
			return reconcile.Result{}, nil
		} else if err != nil {
			return reconcile.Result{}, err
		}
		for live := false; ; live = true {
			job, snapshot, err := d.Observe(ctx, object, live)
			if err != nil {
				return reconcile.Result{}, err
			}
			plan, err := jobs.Decide(job, snapshot)
			if err != nil {
				return reconcile.Result{}, err
			} else if plan.NeedLive {
				continue
			}
			for _, pod := range plan.Create {
				pod.GetLabels()["own"] = "yes"
			}
			return d.Apply(ctx, object, plan)
		}
	}
	return ctrl.NewControllerManagedBy(mgr).For(&v1.PyTorchJob{}).WatchesRawSource(d.Source()).Complete(reconcile.Func(pass))
}

func TestAReconcilerOfYourOwn(t *testing.T) {
	c := testcluster.Start(t, "../../examples/operator/config/crd", v1.AddToScheme)
	c.Manage(t, func(mgr ctrl.Manager) error {
		unnamed := config
		if unnamed.Name = "no spaces"; !strings.Contains(fmt.Sprint(driver.Register(mgr, unnamed)), "Config.Name") {
			t.Error("a bad name was taken")
		}
		return ownReconciler(mgr)
	})
	job := &v1.PyTorchJob{Spec: pytorch.Spec{ReplicaSpecs: jobstest.Specs{"Worker": jobstest.Replicas(2, "")}}}
	job.Namespace, job.Name = c.Namespace(t), "j"
	c.RunKubelet(t, job.Namespace, testcluster.Kubelet{})
	testcluster.Must(t, c.Create(t.Context(), job))
	runsAfter := func(disruptions int32) {
		testcluster.Eventually(t, func() error {
			err := c.Get(t.Context(), client.ObjectKeyFromObject(job), job)
			if err == nil && (!job.Status.Is(status.Running) || job.Status.Disruptions != disruptions) {
				err = fmt.Errorf("got %+v", job.Status)
			}
			return err
		})
	}
	runsAfter(0)
	testcluster.Must(t, c.Delete(t.Context(), c.Pods(t, job.Namespace)["j-worker-1"]))
	runsAfter(1)
	if labels := c.Pods(t, job.Namespace)["j-worker-1"].Labels; labels["own"] != "yes" || labels["training.kubeflow.org/attempt"] != "1" {
		t.Errorf("got %v", labels)
	}
}

func TestADescriptionWithoutTheStatusIsNamedAsTheCause(t *testing.T) {
	c := testcluster.Start(t, "../../examples/operator/config/crd", v1.AddToScheme)
	forgetful := config
	forgetful.Describe = func(object *v1.PyTorchJob) jobs.Job { return object.Spec.Job(pytorch.Options{}) }
	var d *driver.Driver[*v1.PyTorchJob]
	c.Manage(t, func(mgr ctrl.Manager) (err error) {
		unmade := config
		if unmade.Queue = new(driver.Queue); !strings.Contains(fmt.Sprint(driver.Register(mgr, unmade)), "NewQueue") {
			t.Error("a zero Queue was taken")
		}
		d, err = driver.New(mgr, forgetful)
		return err
	})
	object := &v1.PyTorchJob{Spec: pytorch.Spec{ReplicaSpecs: jobstest.Specs{"Worker": jobstest.Replicas(1, "")}}}
	object.Namespace, object.Name = c.Namespace(t), "j"
	testcluster.Must(t, c.Create(t.Context(), object))
	job, snapshot, err := d.Observe(t.Context(), object, true)
	testcluster.Must(t, err)
	plan, err := jobs.Decide(job, snapshot)
	testcluster.Must(t, err)
	if _, err := d.Apply(t.Context(), object, plan); !strings.Contains(fmt.Sprint(err), "Config.Describe") {
		t.Errorf("got %v", err)
	}
}
