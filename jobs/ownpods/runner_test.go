package ownpods_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/jobs/ownpods"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/jobs/supervisor"
)

// A bench has a job of two workers. A ConfigMap stands for its CRD.
type bench struct {
	*testing.T
	server client.WithWatch
	runner *ownpods.Runner
	job    ownpods.Job
}

func newBench(t *testing.T) *bench {
	object := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "run", UID: "first"}}
	server := fake.NewClientBuilder().WithObjects(object).Build()
	newPod := func(lifecycle.Member) (*corev1.Pod, error) {
		spec := corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Command: []string{"train"}}}}
		return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{GenerateName: "run-"}, Spec: spec}, nil
	}
	spec := lifecycle.Spec{Roles: []lifecycle.Role{{Name: "worker", Replicas: 2}}, OnFailure: policy.RestartJob}
	return &bench{
		T: t, server: server,
		runner: &ownpods.Runner{Client: server, Live: server, Keys: ownpods.KeysIn("example.com")},
		job:    ownpods.Job{Object: object, Spec: spec, NewPod: newPod},
	}
}

func (b *bench) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *bench) step() lifecycle.Output {
	b.Helper()
	out, err := b.runner.Step(b.Context(), b.job)
	b.must(err)
	return out
}

func (b *bench) pods() []corev1.Pod {
	var list corev1.PodList
	b.must(b.server.List(b.Context(), &list))
	return list.Items
}

func (b *bench) startAndCrash() {
	b.step()
	b.step()
	b.must(b.server.Status().Update(b.Context(), jobstest.PodBuilder{Pod: &b.pods()[0]}.Exited(1, jobstest.Epoch()).Pod))
}

func TestAStaleJobCountsNothingAndDeletesNothing(t *testing.T) {
	b := newBench(t)
	b.startAndCrash()
	stale := b.job.Object.GetAnnotations()["example.com/lifecycle"]
	b.must(b.server.Update(b.Context(), b.job.Object.DeepCopyObject().(client.Object)))

	out, err := b.runner.Step(b.Context(), b.job)
	if !apierrors.IsConflict(err) || out.State.Phase != "" || len(b.pods()) != 2 {
		t.Errorf("got %v, the phase %q and %d pods", err, out.State.Phase, len(b.pods()))
	}
	if got := b.job.Object.GetAnnotations()["example.com/lifecycle"]; got != stale {
		t.Errorf("the object has a state that was never stored: %s", got)
	}
}

func TestAStoredIncidentIsReportedOnceThoughADeleteFails(t *testing.T) {
	b := newBench(t)
	b.startAndCrash()
	refusal := errors.New("refused")
	b.runner.Client = interceptor.NewClient(b.server, interceptor.Funcs{
		Delete: func(context.Context, client.WithWatch, client.Object, ...client.DeleteOption) error { return refusal },
	})
	if out, err := b.runner.Step(b.Context(), b.job); !errors.Is(err, refusal) || len(out.Incidents) != 1 {
		t.Errorf("got %v and %d incidents", err, len(out.Incidents))
	}

	b.runner.Client = b.server
	if out := b.step(); len(out.Incidents) != 0 || out.State.Failures != 1 || len(b.pods()) != 0 {
		t.Errorf("got %d incidents, %d failures and %d pods", len(out.Incidents), out.State.Failures, len(b.pods()))
	}
}

func TestACacheThatShowsNoPodMakesNoSecondOne(t *testing.T) {
	b := newBench(t)
	b.runner.Client = interceptor.NewClient(b.server, interceptor.Funcs{
		List: func(context.Context, client.WithWatch, client.ObjectList, ...client.ListOption) error { return nil },
	})
	b.step()
	b.step()
	if out := b.step(); len(b.pods()) != 2 || out.State.Disruptions != 0 {
		t.Errorf("got %d pods and %d disruptions", len(b.pods()), out.State.Disruptions)
	}
}

func TestACopyOfAJobBeginsAnewAndLeavesTheOldPods(t *testing.T) {
	b := newBench(t)
	b.startAndCrash()
	b.step()
	b.step()
	b.job.Object.SetUID("second")
	if out := b.step(); out.State.Failures != 0 || len(b.pods()) != 4 {
		t.Errorf("got %d failures and %d pods", out.State.Failures, len(b.pods()))
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for want, spoil := range map[string]func(*bench){
		"needs its Client and Live": func(b *bench) { b.runner.Live = nil },
		"five different keys":       func(b *bench) { b.runner.Keys.Index = b.runner.Keys.Role },
		"such as example.com/role":  func(b *bench) { b.runner.Keys.Attempt = "" },
		"goes in the label":         func(b *bench) { b.job.Object.SetName(strings.Repeat("a", 64)) },
		"reading the annotation":    func(b *bench) { b.job.Object.SetAnnotations(map[string]string{"example.com/lifecycle": "{"}) },
		"has returned no pod":       func(b *bench) { b.job.NewPod = func(lifecycle.Member) (*corev1.Pod, error) { return nil, nil } },
		"needs a Hub":               func(b *bench) { b.job.Spec.RestartInPlace = true },
		"MainContainer":             func(b *bench) { b.runner.MainContainer = "trainr" },
		"the restart policy Never": func(b *bench) {
			spec := corev1.PodSpec{RestartPolicy: corev1.RestartPolicyAlways, Containers: []corev1.Container{{Name: "main"}}}
			b.job.NewPod = func(lifecycle.Member) (*corev1.Pod, error) { return &corev1.Pod{Spec: spec}, nil }
		},
		"is not this job's": func(b *bench) {
			b.runner.Hub = supervisor.NewHub(nil)
			b.must(b.server.Create(b.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "team", Name: "run-supervisor"}}))
		},
	} {
		t.Run(want, func(t *testing.T) {
			b := newBench(t)
			spoil(b)
			if _, err := b.runner.Step(t.Context(), b.job); err == nil || !strings.Contains(err.Error(), want) || len(b.pods()) > 0 {
				t.Errorf("got %v and %d pods", err, len(b.pods()))
			}
		})
	}
}

func TestASupervisorThatIsNeverHeardIsAwaited(t *testing.T) {
	b := newBench(t)
	clock := clocktesting.NewFakeClock(jobstest.Epoch())
	b.runner.Clock = clock
	b.runner.Hub = supervisor.NewHub(clock)
	b.runner.Supervisor = supervisor.Options{Image: "supervisor", URL: "http://operator"}
	b.step()
	b.step()
	b.must(b.server.Status().Update(b.Context(), jobstest.PodBuilder{Pod: &b.pods()[0]}.Ready().Pod))

	clock.Step(b.step().After)
	if waits := b.step().Waits; len(waits) != 1 || waits[0].For != lifecycle.Supervisor {
		t.Errorf("got %+v", waits)
	}
}

func TestASpareTakesALostPodsRank(t *testing.T) {
	b := newBench(t)
	now := jobstest.Epoch()
	b.runner.Clock = clocktesting.NewFakePassiveClock(now)
	b.runner.Hub = supervisor.NewHub(b.runner.Clock)
	b.runner.Supervisor = supervisor.Options{Image: "supervisor", URL: "http://operator:8082"}
	b.job.Spec.Roles[0].Spares = 1
	b.job.Variables = func(m lifecycle.Member, _ lifecycle.State) map[string]string {
		return map[string]string{"RANK": fmt.Sprint(m.Rank)}
	}
	b.runner.Client = interceptor.NewClient(b.server, interceptor.Funcs{
		Create: func(ctx context.Context, c client.WithWatch, object client.Object, options ...client.CreateOption) error {
			object.SetUID(uuid.NewUUID())
			return c.Create(ctx, object, options...)
		},
	})
	var supervisors jobstest.Supervisors
	running := func() (running []corev1.Pod) {
		for range 6 {
			b.step()
			key := &corev1.Secret{}
			b.must(b.server.Get(b.Context(), client.ObjectKey{Namespace: "team", Name: "run-supervisor"}, key))
			for _, pod := range b.pods() {
				b.must(b.server.Status().Update(b.Context(), jobstest.PodBuilder{Pod: &pod}.Ready().Pod))
			}
			supervisors.Play(b.runner.Hub, key.Data, now, b.pods()...)
		}
		return slices.DeleteFunc(b.pods(), func(pod corev1.Pod) bool {
			_, runs := supervisors.Running(&pod)
			return !runs
		})
	}

	first := running()
	if len(first) != 1 || len(b.pods()) != 2 {
		t.Fatalf("%d of %d pods run", len(first), len(b.pods()))
	}
	b.must(b.server.Delete(b.Context(), &first[0]))
	if next := running(); len(next) != 1 || next[0].Labels[b.runner.Keys.Index] != "1" || !strings.Contains(next[0].Annotations["jobkit/order"], `"RANK":"0"`) {
		t.Errorf("these run: %v", next)
	}
}
