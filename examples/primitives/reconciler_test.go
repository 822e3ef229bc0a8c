package primitives

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	clocktesting "k8s.io/utils/clock/testing"
	"k8s.io/utils/ptr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/supervisor"
)

// A bench has the reconciler on a fake client, with the kubelets and the supervisors played.
type bench struct {
	*testing.T
	reconciler  *Reconciler
	clock       *clocktesting.FakeClock
	supervisors jobstest.Supervisors
	made        int
}

var runKey = types.NamespacedName{Namespace: "default", Name: "pi"}

func newBench(t *testing.T, inPlace bool) *bench {
	scheme := runtime.NewScheme()
	AddToScheme(scheme)
	b := &bench{T: t, clock: clocktesting.NewFakeClock(jobstest.Epoch())}
	b.must(clientgoscheme.AddToScheme(scheme))
	run := &MPIRun{
		ObjectMeta: metav1.ObjectMeta{Namespace: runKey.Namespace, Name: runKey.Name, UID: "run"},
		Spec:       MPIRunSpec{Image: "solver", Command: []string{"mpirun"}, Workers: 4, BackoffLimit: ptr.To[int32](1), ActiveDeadlineSeconds: ptr.To[int64](3600)},
		Status:     MPIRunStatus{StartTime: ptr.To(metav1.NewTime(jobstest.Epoch()))}, // its gang has been admitted
	}
	giveUID := func(ctx context.Context, c client.WithWatch, object client.Object, opts ...client.CreateOption) error {
		if _, isPod := object.(*corev1.Pod); isPod {
			b.made++
			object.SetUID(types.UID(fmt.Sprint(b.made)))
		}
		return c.Create(ctx, object, opts...)
	}
	c := fake.NewClientBuilder().WithScheme(scheme).WithObjects(run).WithStatusSubresource(run).WithInterceptorFuncs(interceptor.Funcs{Create: giveUID}).Build()
	b.reconciler = NewReconciler(c, c)
	b.reconciler.Runner.Clock = b.clock
	if inPlace {
		b.reconciler.Runner.Hub = supervisor.NewHub(b.clock)
		b.reconciler.Runner.Supervisor = supervisor.Options{Image: "supervisor", URL: "http://operator:8082"}
	}
	b.settle()
	return b
}

func (b *bench) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *bench) run() *MPIRun {
	run := &MPIRun{}
	b.must(b.reconciler.Runner.Client.Get(b.Context(), runKey, run))
	return run
}

func (b *bench) pods() []corev1.Pod {
	var list corev1.PodList
	b.must(b.reconciler.Runner.Client.List(b.Context(), &list))
	return list.Items
}

func (b *bench) pod(host string) *corev1.Pod {
	all := b.pods()
	return &all[slices.IndexFunc(all, func(pod corev1.Pod) bool { return pod.Spec.Hostname == "pi-"+host })]
}

func (b *bench) report(pod jobstest.PodBuilder) {
	b.must(b.reconciler.Runner.Client.Status().Update(b.Context(), pod.Pod))
}

// settle lets some seconds pass, in each of which the supervisors, the reconciler and the kubelets have a turn.
func (b *bench) settle() {
	for range 15 {
		b.clock.Step(time.Second)
		if hub := b.reconciler.Runner.Hub; hub != nil {
			secret := &corev1.Secret{}
			b.must(client.IgnoreNotFound(b.reconciler.Runner.Client.Get(b.Context(), types.NamespacedName{Namespace: runKey.Namespace, Name: "pi-supervisor"}, secret)))
			b.supervisors.Play(hub, secret.Data, b.clock.Now(), b.pods()...)
		}
		_, err := b.reconciler.Reconcile(b.Context(), ctrl.Request{NamespacedName: runKey})
		b.must(err)
		for _, pod := range b.pods() {
			if code, exited := b.supervisors.Exited(&pod); exited && !pods.Terminal(&pod) {
				b.report(jobstest.PodBuilder{Pod: &pod}.Exited(code, b.clock.Now()))
			} else if pod.Status.Phase == "" {
				b.report(jobstest.PodBuilder{Pod: &pod}.Ready())
			}
		}
	}
}

type event func(*bench)

// exit ends some programs at once. Under a supervisor, a failure leaves the pod running.
func exit(code int32, hosts ...string) event {
	return func(b *bench) {
		for _, host := range hosts {
			if b.reconciler.Runner.Hub != nil && code != 0 {
				b.must(b.supervisors.Crash(b.pod(host), code, b.clock.Now()))
			} else {
				b.report(jobstest.PodBuilder{Pod: b.pod(host)}.Exited(code, b.clock.Now()))
			}
		}
	}
}

func remove(host string) event {
	return func(b *bench) { b.must(b.reconciler.Runner.Client.Delete(b.Context(), b.pod(host))) }
}

func TestARunIsRestartedWholeAndCountedOnce(t *testing.T) {
	everyWorker := []string{"worker-0", "worker-1", "worker-2", "worker-3"}
	silence := func(b *bench) { b.must(b.supervisors.Silence(b.pod("worker-3"))) }
	stick := func(b *bench) { b.must(b.supervisors.Unkillable(b.pod("worker-3"))) }
	wait := func(d time.Duration) event { return func(b *bench) { b.clock.Step(d) } }
	// The node dies while the operator is down, so that no hub ever hears its supervisor.
	dieUnheard := func(b *bench) {
		silence(b)
		exit(137, "worker-0")(b)
		b.reconciler.Runner.Hub = supervisor.NewHub(b.clock)
	}
	restartAtCrash := func(b *bench) {
		exit(137, "worker-0")(b)
		b.reconciler.Runner.Hub = supervisor.NewHub(b.clock)
	}
	loseState := func(b *bench) {
		run := b.run()
		run.Annotations = nil
		b.must(b.reconciler.Runner.Client.Update(b.Context(), run))
	}
	duplicate := func(b *bench) {
		twin := b.pod("worker-0")
		twin.Name, twin.ResourceVersion, twin.Status = "pi-worker-zzzzzz", "", corev1.PodStatus{}
		b.must(b.reconciler.Runner.Client.Create(b.Context(), twin))
	}
	countedBefore := func(b *bench) {
		loseState(b)
		run, pod := b.run(), b.pod("worker-0")
		run.Status.Failures = 1
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, countedAnnotation, "1")
		b.must(errors.Join(b.reconciler.Runner.Client.Status().Update(b.Context(), run), b.reconciler.Runner.Client.Update(b.Context(), pod)))
		exit(137, "worker-0")(b)
	}
	for name, c := range map[string]struct {
		inPlace bool
		events  []event
		// The run ends up in this state, with so many failures, pods ever made and pods left.
		state                string
		failures, made, left int
	}{
		"a new run makes its pods":                    {state: "Running", made: 5, left: 5},
		"the launcher's success completes it":         {events: []event{exit(0, "launcher-0")}, state: "Complete", made: 5, left: 1},
		"a small exit code is fatal":                  {events: []event{exit(1, "worker-1")}, state: "Failed", failures: 1, made: 5, left: 1},
		"four ranks that crash together count once":   {events: []event{exit(137, everyWorker...)}, state: "Running", failures: 1, made: 10, left: 5},
		"a second failure passes the limit":           {events: []event{exit(137, "worker-0"), exit(137, "worker-0")}, state: "Failed", failures: 2, made: 10, left: 1},
		"a deleted pod restarts all at no charge":     {events: []event{remove("worker-2")}, state: "Running", made: 10, left: 5},
		"a duplicate goes":                            {events: []event{duplicate}, state: "Running", made: 6, left: 5},
		"the deadline passes":                         {events: []event{wait(time.Hour)}, state: "Failed", made: 5},
		"a lost annotation loses no count and no pod": {events: []event{exit(137, "worker-0"), loseState}, state: "Running", failures: 1, made: 10, left: 5},
		"a failure that status had counted stays one": {events: []event{countedBefore}, state: "Running", failures: 1, made: 6, left: 5},

		"in place, a crash keeps every pod":              {inPlace: true, events: []event{exit(137, everyWorker...)}, state: "Running", failures: 1, made: 5, left: 5},
		"in place, only a deleted pod is made again":     {inPlace: true, events: []event{remove("worker-2")}, state: "Running", made: 6, left: 5},
		"in place, a silent peer explains a crash":       {inPlace: true, events: []event{silence, exit(137, "worker-0")}, state: "Running", made: 6, left: 5},
		"in place, a new operator finds a silent peer":   {inPlace: true, events: []event{dieUnheard, wait(time.Minute)}, state: "Running", made: 6, left: 5},
		"in place, a new operator counts a plain crash":  {inPlace: true, events: []event{restartAtCrash}, state: "Running", failures: 1, made: 5, left: 5},
		"in place, a pod that will not stop is replaced": {inPlace: true, events: []event{stick, exit(137, "worker-0"), wait(time.Minute)}, state: "Running", failures: 1, made: 6, left: 5},
		"in place, the culprit of a failed run stays":    {inPlace: true, events: []event{exit(1, "worker-1")}, state: "Failed", failures: 1, made: 5, left: 1},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, c.inPlace)
			for _, happen := range c.events {
				happen(b)
				b.settle()
			}
			s := b.run().Status
			if got, want := fmt.Sprint(states.State(s.Conditions), s.Failures, b.made, len(b.pods())), fmt.Sprint(c.state, c.failures, c.made, c.left); got != want {
				t.Errorf("got %s, want %s: %v", got, want, s.Conditions)
			}
			for _, pod := range b.pods() {
				if attempt, runs := b.supervisors.Running(&pod); c.inPlace && c.state == "Running" && (!runs || attempt != 1) {
					t.Errorf("the program in %s runs: %t, in attempt %d", pod.Spec.Hostname, runs, attempt)
				}
			}
		})
	}
}
