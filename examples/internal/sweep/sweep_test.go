package sweep

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	clocktesting "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/expectations"
	"github.com/jobkit/jobkit/gang"
	"github.com/jobkit/jobkit/internal/testcluster"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

func TestASweep(t *testing.T) {
	c := testcluster.Start(t, "")
	c.CreateYAML(t, "", testcluster.SchemalessCRD("podgroups", gang.SchedulerPlugins().Kind))
	for want, test := range map[status.State]struct {
		codes []int32
		wait  time.Duration
		left  int
	}{status.Succeeded: {[]int32{0, 1, 0}, 0, 3}, status.Failed: {[]int32{1}, time.Minute, 1}, status.Created: {nil, 0, 3}} {
		now := clocktesting.NewFakeClock(jobstest.Epoch())
		r := &Reconciler{Client: c, Clock: now, InFlight: expectations.New(now, time.Hour)}
		sweep := &Sweep{Owner: jobstest.Owner(), Workers: jobstest.Replicas(3, ""), Policy: jobs.RunPolicy{BackoffLimit: new(int32(1)), ActiveDeadlineSeconds: new(int64(60))}}
		sweep.Owner.Namespace = c.Namespace(t)
		pass := func() error {
			_, err := r.Reconcile(t.Context(), sweep)
			return err
		}
		testcluster.Eventually(t, pass) // until the CRD is served

		pods := c.Pods(t, sweep.Owner.Namespace)
		for i, code := range test.codes {
			testcluster.Must(t, c.Status().Update(t.Context(), jobstest.PodBuilder{Pod: pods[fmt.Sprint("j-worker-", i)]}.Exited(code, now.Now()).Pod))
		}
		now.Step(test.wait)
		testcluster.Must(t, errors.Join(pass(), status.Check(status.Job{}, sweep.Status)))

		group := &unstructured.Unstructured{}
		group.SetGroupVersionKind(gang.SchedulerPlugins().Kind)
		testcluster.Must(t, c.Get(t.Context(), client.ObjectKey{Namespace: sweep.Owner.Namespace, Name: "j"}, group))
		got := fmt.Sprint(sweep.Status.State(), " ", len(c.Pods(t, sweep.Owner.Namespace)), group.Object["spec"], " ", pods["j-worker-2"].Spec.Containers[0].Env[0].Value)
		if want := fmt.Sprint(want, " ", test.left, " map[minMember:3] j-worker-0.j slots=1\nj-worker-1.j slots=1\nj-worker-2.j slots=1\n"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
