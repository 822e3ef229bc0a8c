package driver_test

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/source"

	v1 "github.com/jobkit/jobkit/examples/operator/api/kubeflow/v1"
	"github.com/jobkit/jobkit/internal/rigs/testcluster"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/driver"
	"github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/pytorch"
	"github.com/jobkit/jobkit/status"
)

// counting counts a client's reads of single ConfigMaps.
type counting struct {
	http.RoundTripper
	gets *atomic.Int32
}

func (c counting) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method == http.MethodGet && strings.Contains(request.URL.Path, "/configmaps/") {
		c.gets.Add(1)
	}
	return c.RoundTripper.RoundTrip(request)
}

func TestWhatAJobReadsIsWatchedAndCached(t *testing.T) {
	c := testcluster.Start(t, "../../examples/operator/config/crd", v1.AddToScheme)
	var gets, passes atomic.Int32
	c.Config.Wrap(func(next http.RoundTripper) http.RoundTripper { return counting{next, &gets} })
	ref := jobs.Ref{Kind: corev1.SchemeGroupVersion.WithKind("ConfigMap"), Name: "settings"}
	pokes := make(chan event.GenericEvent)
	reading := config
	reading.Watches = []source.Source{source.Channel(pokes, &handler.EnqueueRequestForObject{})}
	reading.OnPass = func(driver.Pass) { passes.Add(1) }
	reading.Describe = func(object *v1.PyTorchJob) jobs.Job {
		job := config.Describe(object)
		job.Reads = []jobs.Ref{ref}
		job.Plugins = []jobs.Plugin{jobs.PluginFunc(func(t jobs.Topology) (jobs.Wiring, error) {
			if settings, found := t.Object(ref.Kind, ref.Name).(*corev1.ConfigMap); found {
				return jobs.Wiring{Memory: settings.Data}, nil
			}
			return jobs.Wiring{Memory: map[string]string{"seen": "nothing"}}, nil
		})}
		return job
	}
	c.Manage(t, func(mgr ctrl.Manager) error { return driver.Register(mgr, reading) })

	job := &v1.PyTorchJob{Spec: pytorch.Spec{ReplicaSpecs: jobstest.Specs{"Worker": jobstest.Replicas(1, "")}}}
	job.Namespace, job.Name = c.Namespace(t), "j"
	settings := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: job.Namespace, Name: ref.Name}, Data: map[string]string{"seen": "first"}}
	sees := func(err error, want string) {
		testcluster.Must(t, err)
		testcluster.Eventually(t, func() error {
			if err := c.Get(t.Context(), client.ObjectKeyFromObject(job), job); err != nil || job.Status.Memory["seen"] == want {
				return err
			}
			return fmt.Errorf("want %s, got %v", want, job.Status)
		})
	}
	sees(c.Create(t.Context(), job), "nothing")
	sees(c.Create(t.Context(), settings), "first")
	settings.Data["seen"] = "second"
	sees(c.Update(t.Context(), settings), "second")
	for enough := passes.Load() + 20; passes.Load() < enough; {
		pokes <- event.GenericEvent{Object: job.DeepCopy()}
	}
	sees(c.Delete(t.Context(), settings), "nothing")
	// Once for each version, and perhaps once more while the watch is behind.
	if n := gets.Load(); n < 2 || n > 3 {
		t.Errorf("it was read %d times", n)
	}
}

func TestApplyStoresTheCallersOwnStatusFields(t *testing.T) {
	c := testcluster.Start(t, "../../examples/operator/config/crd", v1.AddToScheme)
	var mgr ctrl.Manager
	c.Manage(t, func(m ctrl.Manager) error { mgr = m; return nil })
	// To this Config, the warnings are the caller's own field.
	own := config
	own.Describe = func(object *v1.PyTorchJob) jobs.Job {
		job := config.Describe(object)
		job.Status.Warnings = nil
		return job
	}
	own.SetStatus = func(object *v1.PyTorchJob, s status.Job) {
		s.Warnings = object.Status.Warnings
		object.Status = s
	}
	d, err := driver.New(mgr, own)
	testcluster.Must(t, err)
	object := &v1.PyTorchJob{Spec: pytorch.Spec{RunPolicy: jobs.RunPolicy{Suspend: true}, ReplicaSpecs: jobstest.Specs{"Worker": jobstest.Replicas(1, "")}}}
	object.Namespace, object.Name = c.Namespace(t), "j"
	testcluster.Must(t, c.Create(t.Context(), object))

	// Only the first pass changes anything else.
	for _, mine := range []string{"first", "second"} {
		job, snapshot, observeErr := d.Observe(t.Context(), object, true)
		plan, decideErr := jobs.Decide(job, snapshot)
		object.Status.Warnings = []string{mine}
		_, applyErr := d.Apply(t.Context(), object, plan)
		stored := &v1.PyTorchJob{}
		testcluster.Must(t, errors.Join(observeErr, decideErr, applyErr, c.Get(t.Context(), client.ObjectKeyFromObject(object), stored)))
		if !slices.Equal(stored.Status.Warnings, []string{mine}) || !stored.Status.Is(status.Suspended) {
			t.Errorf("got %+v", stored.Status)
		}
		object = stored
	}
}
