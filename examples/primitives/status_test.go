package primitives

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobkit/jobkit/jobs/jobstest"
)

var now = jobstest.Epoch().Add(time.Minute)

// pod starts a role's first pod. It is pending, and has a name such as the API server would make up.
func pod(role, suffix string) jobstest.PodBuilder {
	spec := &corev1.PodSpec{RestartPolicy: corev1.RestartPolicyNever, Containers: []corev1.Container{{Name: mainContainer}}}
	made, _ := newPod(&MPIRun{ObjectMeta: metav1.ObjectMeta{Name: "pi"}}, replica{role, 0}, spec)
	made.Name = made.GenerateName + suffix
	return jobstest.PodBuilder{Pod: made}
}

func numbered(number string, b jobstest.PodBuilder) jobstest.PodBuilder {
	b.Pod.Annotations[failureAnnotation] = number
	return b
}

// summary has the state, the count, and whatever else the step does.
func summary(next step) string {
	parts := []string{fmt.Sprint(states.State(next.status.Conditions), " ", next.status.Failures)}
	for _, pod := range next.number {
		parts = append(parts, "number "+pod.Name+" "+pod.Annotations[failureAnnotation])
	}
	for _, pod := range next.delete {
		parts = append(parts, "delete "+pod.Name)
	}
	for _, missing := range next.create {
		parts = append(parts, fmt.Sprint("create ", missing.role, " ", missing.index))
	}
	if next.wait > 0 {
		parts = append(parts, "wait "+next.wait.String())
	}
	return strings.Join(parts, ", ")
}

func TestStatusLogic(t *testing.T) {
	type all = []jobstest.PodBuilder
	boss := pod(launcher, "aaaaa").Ready()
	work := func() jobstest.PodBuilder { return pod(worker, "24567").Ready() }
	for name, c := range map[string]struct {
		failures int32
		deadline int64
		state    string
		pods     all
		want     string
		message  string
	}{
		"a new run makes its pods":            {want: "Pending 0, create launcher 0, create worker 0"},
		"it runs once all are ready":          {pods: all{boss, work()}, want: "Running 0"},
		"a crash loop is quoted":              {pods: all{boss, work().Crashed()}, want: "Pending 0", message: "CrashLoopBackOff"},
		"the launcher's success completes it": {state: "Running", pods: all{pod(launcher, "aaaaa").Exited(0, now), work()}, want: "Complete 0"},
		"a small exit code is fatal":          {pods: all{boss, work().Exited(1, now)}, want: "Failed 1, number pi-worker-24567 1", message: "exited with code 1"},
		"a killed pod is counted first":       {pods: all{boss, work().Exited(137, now)}, want: "Restarting 1, number pi-worker-24567 1", message: "code 137"},
		"a crash before the status write":     {pods: all{boss, numbered("1", work().Exited(137, now))}, want: "Restarting 1"},
		"a counted pod is deleted":            {failures: 1, pods: all{boss, numbered("1", work().Exited(137, now))}, want: "Restarting 1, delete pi-worker-24567"},
		"a repeated failure waits":            {failures: 3, pods: all{boss, numbered("3", work().Exited(137, now))}, want: "Restarting 3, wait 2s"},
		"the count outlives the pod":          {failures: 2, pods: all{boss}, want: "Pending 2, create worker 0"},
		"the limit is passed":                 {failures: 3, pods: all{boss, work().Exited(137, now)}, want: "Failed 4, number pi-worker-24567 4", message: "4 pods have failed"},
		"a preemption is free":                {pods: all{boss, work().Preempted(now).Exited(143, now)}, want: "Restarting 0, delete pi-worker-24567"},
		"a duplicate goes":                    {pods: all{boss, work(), pod(worker, "zzzzz")}, want: "Running 0, delete pi-worker-zzzzz"},
		"a deadline sets a timer":             {deadline: 90, pods: all{boss, work()}, want: "Running 0, wait 30s"},
		"a deadline passes":                   {deadline: 60, pods: all{boss, work()}, want: "Failed 0"},
		"live pods go after the end":          {state: "Failed", pods: all{boss, work().Exited(1, now)}, want: "Failed 0, delete pi-launcher-aaaaa"},
	} {
		t.Run(name, func(t *testing.T) {
			run := &MPIRun{Spec: MPIRunSpec{Workers: 1, BackoffLimit: new(int32(3))}}
			run.Status = MPIRunStatus{Failures: c.failures, StartTime: new(metav1.NewTime(jobstest.Epoch())), Conditions: states.Enter(nil, c.state, "", "", 1, now)}
			if c.deadline > 0 {
				run.Spec.ActiveDeadlineSeconds = &c.deadline
			}
			var listed []corev1.Pod
			for _, builder := range c.pods {
				listed = append(listed, *builder.Pod)
			}

			next, err := nextStep(run, listed, now)
			if err != nil {
				t.Fatal(err)
			}
			message := next.status.Conditions[len(next.status.Conditions)-1].Message
			if got := summary(next); got != c.want || !strings.Contains(message, c.message) {
				t.Errorf("got %q with the message %q", got, message)
			}
		})
	}
}
