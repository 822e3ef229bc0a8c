package driver_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	v1 "github.com/jobkit/jobkit/examples/operator/api/kubeflow/v1"
	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/internal/rigs/testcluster"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/driver"
	"github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/jobs/queue"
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

func TestMisuseIsNamedAsTheCause(t *testing.T) {
	c := testcluster.Start(t, "../../examples/operator/config/crd", v1.AddToScheme)
	var mgr ctrl.Manager
	c.Manage(t, func(m ctrl.Manager) error { mgr = m; return nil })
	namespace := c.Namespace(t)
	// fails makes one pass over a new job, and wants an error with these words.
	fails := func(config driver.Config[*v1.PyTorchJob], words string) error {
		object := &v1.PyTorchJob{Spec: pytorch.Spec{ReplicaSpecs: jobstest.Specs{"Worker": jobstest.Replicas(1, "")}}}
		object.Namespace, object.GenerateName = namespace, "j"
		testcluster.Must(t, c.Create(t.Context(), object))
		if err := onePass(t.Context(), mgr, config, object); !strings.Contains(fmt.Sprint(err), words) {
			return fmt.Errorf("want %q, got %q", words, fmt.Sprint(err))
		}
		return nil
	}

	unmade, forgetful, slashed := config, config, config
	unmade.Queue = new(driver.Queue)
	forgetful.Describe = func(object *v1.PyTorchJob) jobs.Job { return object.Spec.Job(pytorch.Options{}) }
	slashed.Describe = func(object *v1.PyTorchJob) jobs.Job {
		job := config.Describe(object)
		job.LabelPrefix = "example.com/"
		return job
	}
	testcluster.Must(t, errors.Join(fails(unmade, "NewQueue"), fails(forgetful, "Config.Describe"), fails(slashed, "Job.LabelPrefix")))

	crd := &unstructured.Unstructured{}
	crd.SetGroupVersionKind(schema.GroupVersionKind{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"})
	crd.SetName("pytorchjobs.kubeflow.org")
	testcluster.Must(t, c.Patch(t.Context(), crd, client.RawPatch(types.JSONPatchType, []byte(`[{"op":"remove","path":"/spec/versions/0/subresources"}]`))))
	testcluster.Eventually(t, func() error { return fails(config, "+kubebuilder:subresource:status") }) // the server takes a moment
}

func onePass(ctx context.Context, mgr ctrl.Manager, config driver.Config[*v1.PyTorchJob], object *v1.PyTorchJob) error {
	d, err := driver.New(mgr, config)
	if err != nil {
		return err
	}
	job, snapshot, err := d.Observe(ctx, object, true)
	if err != nil {
		return err
	}
	plan, err := jobs.Decide(job, snapshot)
	if err != nil {
		return err
	}
	_, err = d.Apply(ctx, object, plan)
	return err
}

func TestAPanicInDescribeStopsNoOtherJobsGrant(t *testing.T) {
	c := testcluster.Start(t, "../../examples/operator/config/crd", v1.AddToScheme)
	namespace := c.Namespace(t)
	testcluster.Must(t, c.Create(t.Context(), fixture.Node("a", "cpu", "1")))
	for _, name := range []string{"cursed", "sound"} {
		job := &v1.PyTorchJob{Spec: pytorch.Spec{ReplicaSpecs: jobstest.Specs{"Worker": jobstest.Replicas(2, "")}}}
		job.Namespace, job.Name = namespace, name
		testcluster.Must(t, c.Create(t.Context(), job))
	}
	c.Manage(t, func(mgr ctrl.Manager) (err error) {
		queued := config
		queued.Describe = func(object *v1.PyTorchJob) jobs.Job {
			if object.Name == "cursed" {
				panic("a bug")
			}
			return config.Describe(object)
		}
		if queued.Queue, err = driver.NewQueue(mgr, queue.Options{}); err != nil {
			return err
		}
		return driver.Register(mgr, queued)
	})
	testcluster.Eventually(t, func() error {
		if c.Pods(t, namespace)["sound-worker-1"] == nil {
			return errors.New("the sound job has not got its pods")
		}
		return nil
	})
}
