package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/examples/internal/kinds"
	"github.com/jobkit/jobkit/examples/internal/settings"
	"github.com/jobkit/jobkit/examples/operator/api/jobset/v1alpha2"
	v1 "github.com/jobkit/jobkit/examples/operator/api/kubeflow/v1"
	"github.com/jobkit/jobkit/internal/rigs/testcluster"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/pytorch"
	"github.com/jobkit/jobkit/status"
)

// TestMain lets the test binary be the operator, race detector and all.
func TestMain(m *testing.M) {
	if os.Getenv("BE_THE_OPERATOR") != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

var must, eventually = testcluster.Must, testcluster.Eventually

// A site is a namespace in a cluster that has the operator's manifests.
type site struct {
	*testcluster.Cluster
	testing.TB
	namespace string
}

func newCluster(tb testing.TB) *testcluster.Cluster {
	tb.Helper()
	c := testcluster.Start(tb, "config/crd", v1.AddToScheme, v1alpha2.AddToScheme)
	install(tb, c)
	return c
}

// install creates the operator's manifests but for its CRDs.
func install(tb testing.TB, c *testcluster.Cluster) {
	tb.Helper()
	for _, file := range []string{"config/rbac/operator.yaml", "config/deployment.yaml"} {
		text, err := os.ReadFile(file)
		must(tb, err)
		c.CreateYAML(tb, "", string(text))
	}
}

func newSite(tb testing.TB, c *testcluster.Cluster) site {
	tb.Helper()
	return site{c, tb, c.Namespace(tb)}
}

// operate runs the operator on the namespace, under its own service account.
func (s site) operate(flags ...string) (kill func()) {
	env := []string{"BE_THE_OPERATOR=1", "KUBECONFIG=" + s.Kubeconfig(s, "system:serviceaccount:jobkit:jobkit-operator")}
	return testcluster.Run(s, env, append([]string{os.Args[0], "--metrics-bind-address=0", "--health-probe-bind-address=0", "--namespace=" + s.namespace}, flags...)...)
}

func (s site) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: s.namespace, Name: name}
}

func (s site) create(objects ...client.Object) {
	s.Helper()
	for _, object := range objects {
		must(s, s.Create(s.Context(), object))
	}
}

func (s site) get(name string, object client.Object) error {
	return s.Get(s.Context(), client.ObjectKey{Namespace: s.namespace, Name: name}, object)
}

func (s site) patch(object client.Object, patch string) {
	s.Helper()
	must(s, s.Patch(s.Context(), object, client.RawPatch(types.MergePatchType, []byte(patch))))
}

// await waits for a condition that says the given text, and returns the status.
func (s site) await(job kinds.Job, state status.State, text string) (got status.Job) {
	s.Helper()
	eventually(s, func() error {
		err := s.get(job.GetName(), job)
		got = job.Describe(&settings.Settings{}).Status
		if c := got.Condition(state); err == nil && (!got.Is(state) || !strings.Contains(c.Reason+": "+c.Message, text)) {
			err = fmt.Errorf("%s is not %s with %q: %v", job.GetName(), state, text, got.Conditions)
		}
		return err
	})
	return got
}

// replacement waits for a pod to give way to another of its name.
func (s site) replacement(old *corev1.Pod) *corev1.Pod {
	s.Helper()
	pod := &corev1.Pod{}
	eventually(s, func() error {
		if err := s.get(old.Name, pod); err != nil || pod.UID != old.UID {
			return err
		}
		return fmt.Errorf("%s has not been replaced", old.Name)
	})
	return pod
}

func (s site) torch(name string, workers int32) *v1.PyTorchJob {
	return &v1.PyTorchJob{ObjectMeta: s.meta(name), Spec: pytorch.Spec{ReplicaSpecs: jobstest.Specs{
		"Master": jobstest.Replicas(1, jobs.RestartExitCode), "Worker": jobstest.Replicas(workers, jobs.RestartExitCode),
	}}}
}

// exitWhenTold has a pod exit with 0 once its job's name is in the set.
type exitWhenTold struct{ sync.Map }

func (e *exitWhenTold) exit(pod *corev1.Pod, _ map[string]*corev1.Pod) *int32 {
	if _, told := e.Load(cmp.Or(pod.Labels["training.kubeflow.org/job-name"], pod.Labels["jobset.sigs.k8s.io/jobset-name"])); told {
		return ptr.To[int32](0)
	}
	return nil
}
