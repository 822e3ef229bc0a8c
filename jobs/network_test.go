package jobs_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

func TestServicesDeclareTheirPodsPorts(t *testing.T) {
	job := NewJob(Specs{"A": Replicas(1, ""), "B": Replicas(1, "")}, jobs.RunPolicy{})
	job.Roles[0].Template.Spec.Containers[0].Ports = []corev1.ContainerPort{{Name: "rank", ContainerPort: 1000}}
	job.Roles[1].Template.Spec.Containers[0].Ports = []corev1.ContainerPort{{Name: "rank", ContainerPort: 2000}, {ContainerPort: 1000}}
	var got []string
	for _, port := range fixture.Find[*corev1.Service](Play(t, job).Objects()).Spec.Ports {
		got = append(got, fmt.Sprint(port.Name, "=", port.Port))
	}
	if want := "rank=1000 port-2000-tcp=2000"; strings.Join(got, " ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWarningsOfWhatKubeflowWouldHaveTaken(t *testing.T) {
	warns := func(job jobs.Job, text string) bool {
		return strings.Contains(fmt.Sprint(Play(t, job).Events()), text)
	}
	job := NewJob(Specs{"Worker": Replicas(1, "")}, jobs.RunPolicy{})
	job.Roles, _ = jobs.Roles(field.NewPath("spec"), Specs{"worker": Replicas(1, "")}, jobs.Role{Name: "Worker"})
	if !warns(job, "write this key as Worker") {
		t.Error("no warning of a key that Kueue does not see")
	}
}

func TestAFullHostNameMustFitLinux(t *testing.T) {
	job := NewJob(Specs{"Worker": Replicas(1, "")}, jobs.RunPolicy{})
	job.Roles[0].Template.Spec.SetHostnameAsFQDN = ptr.To(true)
	Play(t, job, Want(status.Running))
	job.Owner.Name = strings.Repeat("n", 20)
	Play(t, job, Want(status.Stalled, "setHostnameAsFQDN"))
}

func TestWhichReplicasHaveAServiceOfTheirOwn(t *testing.T) {
	for name, c := range map[string]struct {
		argument   string
		oneService bool
		want       string
	}{
		"the leader":                              {want: "[j j-master-0]"},
		"no more for a name under the job's":      {argument: "j-worker-1.j.team.svc", want: "[j j-master-0]"},
		"all, if a template calls one by its own": {argument: "--peer=j-worker-$(N).$(NAMESPACE).svc:80", want: "[j j-master-0 j-worker-0 j-worker-1]"},
		"none in a kind that has only one":        {oneService: true, want: "[j]"},
	} {
		job := NewJob(Specs{"Master": Replicas(1, ""), "Worker": Replicas(2, "")}, jobs.RunPolicy{})
		job.Roles[0].Leader = true
		job.Roles[1].Template.Spec.Containers[0].Args = []string{c.argument}
		job.Dialect.OneServiceOnly = c.oneService
		run := Play(t, job, Want(status.Running))
		var got []string
		for _, object := range run.Objects() {
			got = append(got, object.GetName())
		}
		if slices.Sort(got); fmt.Sprint(got) != c.want || len(run.Status().Warnings) > 0 {
			t.Errorf("%s: got %v and the warnings %q, want %s", name, got, run.Status().Warnings, c.want)
		}
	}
}
