package admission_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/admission"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/pytorch"
	"github.com/jobkit/jobkit/status"
)

func threeRoles() jobs.Job {
	return NewJob(Specs{"A": Replicas(1, ""), "B": Replicas(4, ""), "C": Replicas(8, "")}, jobs.RunPolicy{})
}

func describeSets(job jobs.Job) string {
	sets, err := admission.PodSets(job)
	if err != nil {
		return err.Error()
	}
	var parts []string
	for _, set := range sets {
		parts = append(parts, fmt.Sprintf("%s %d/%d", set.Name, ptr.Deref(set.MinCount, -1), set.Count))
	}
	return strings.ReplaceAll(strings.Join(parts, ", "), "-1/", "")
}

func TestPodSetsAreAsKueueTakesThem(t *testing.T) {
	for name, c := range map[string]struct {
		edit func(*jobs.Job)
		want string
	}{
		"fixed roles have no minimum":              {func(*jobs.Job) {}, "a 1, b 4, c 8"},
		"a role of none is left out":               {func(j *jobs.Job) { j.Roles[1].Replicas = 0 }, "a 1, c 8"},
		"an optional role keeps one pod":           {func(j *jobs.Job) { j.Roles[1].Optional = true }, "a 1, b 1/4, c 8"},
		"an optional pod has no minimum":           {func(j *jobs.Job) { j.Roles[0].Optional = true }, "a 1, b 4, c 8"},
		"only the most elastic has one":            {func(j *jobs.Job) { j.Roles[1].MinReplicas, j.Roles[2].MinReplicas = 1, 2 }, "a 1, b 4, c 2/8"},
		"a replica of several pods is never split": {func(j *jobs.Job) { j.Roles[2].MinReplicas, j.Roles[2].PodsPerReplica = 2, 3 }, "a 1, b 4, c 24"},
		"a success rule raises the minimum": {func(j *jobs.Job) {
			j.Roles[2].MinReplicas = 2
			j.Policy.SuccessRules = []jobs.SuccessRule{{Roles: []string{"C"}, AtLeast: ptr.To[int32](5)}}
		}, "a 1, b 4, c 5/8"},
		"a missing template is named": {func(j *jobs.Job) { j.Roles[1].Template = nil }, "replicaSpecs[B].template: Required value"},
		"an unresolved job says why":  {func(j *jobs.Job) { j.Unresolved = errors.New("no runtime") }, "no runtime"},
		"nine roles are too many": {func(j *jobs.Job) {
			for _, name := range strings.Fields("D E F G H I") {
				j.Roles = append(j.Roles, jobs.Role{Name: name, Replicas: 1, Template: j.Roles[0].Template})
			}
		}, "Kueue admits 8 at most"},
	} {
		job := threeRoles()
		c.edit(&job)
		if got := describeSets(job); !strings.Contains(got, c.want) || (strings.HasPrefix(c.want, "a 1") && got != c.want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestAPodSetHasWhatPluginsAddAndNothingThatChanges(t *testing.T) {
	needs := corev1.ResourceRequirements{Requests: fixture.Resources("cpu", "2")}
	job := NewJob(Specs{"Worker": Replicas(1, "")}, jobs.RunPolicy{})
	job.Plugins = []jobs.Plugin{jobs.PluginFunc(func(jobs.Topology) (jobs.Wiring, error) {
		return jobs.Wiring{Edit: func(d jobs.Draft) {
			jobs.AddEnv(d.Main(), jobs.Env("WORLD_SIZE", "1"))
			d.Main().Resources = needs
			d.Pod.Spec.InitContainers = []corev1.Container{{Name: "wait", Image: "busybox", Args: []string{"for", "1"}, Resources: needs}}
			d.Pod.Spec.ResourceClaims = []corev1.PodResourceClaim{{Name: "device"}}
		}}, nil
	})}

	want := job.Roles[0].Template.DeepCopy()
	want.Spec.Containers[0].Resources = needs
	want.Spec.InitContainers = []corev1.Container{{Name: "wait", Image: "busybox", Resources: needs}}
	want.Spec.ResourceClaims = []corev1.PodResourceClaim{{Name: "device"}}
	sets, err := admission.PodSets(job)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(*want, sets[0].Template); diff != "" {
		t.Error(diff)
	}
}

func TestAJobThatIsAdmittedInPartRunsInPart(t *testing.T) {
	spec := pytorch.Spec{ReplicaSpecs: Specs{"Worker": Replicas(4, "")}, ElasticPolicy: &pytorch.ElasticPolicy{MinReplicas: ptr.To[int32](2), MaxReplicas: ptr.To[int32](4)}}
	job := spec.Job(pytorch.Options{})
	job.Owner = Owner()
	object := &metav1.ObjectMeta{}
	given := map[string]admission.Directives{"worker": {Count: ptr.To[int32](2), NodeSelector: map[string]string{"pool": "spot"}}}
	if !admission.Store(object, given) || admission.Store(object, given) {
		t.Error("only the first Store changes the object")
	}

	admitted := admission.Admitted(object, job)
	run := Play(t, admitted, WantChildren("worker-0", "worker-1"), Want(status.Running))
	if run.Pod("worker-1").Spec.NodeSelector["pool"] != "spot" || !admission.PodsReady(run.Job()) || describeSets(admitted) != "worker 2/2" {
		t.Errorf("got %v and %s", run.Pod("worker-1").Spec.NodeSelector, describeSets(admitted))
	}
	if !admission.Store(object, nil) || describeSets(admission.Admitted(object, job)) != "worker 2/4" || job.Roles[0].Template.Spec.NodeSelector != nil {
		t.Errorf("the admission has left a trace: %v", object.Annotations)
	}
}

func TestAnAdmissionThatCannotBeFollowedIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		`{"b": {"count": 3}}`:                    "it admits 3 pods, and the role needs 4",
		`{"a": {"nodeSelector": {"pool": "b"}}}`: "spec.nodeSelector[pool]",
		`{"B": {"count": 2}}`:                    "it admits 2 pods",
		`{"x": {}}`:                              "no such role",
		`{"b": {"cuont": 3}}`:                    "cannot be read",
	} {
		job := threeRoles()
		job.Roles[0].Template.Spec.NodeSelector = map[string]string{"pool": "a"}
		job = admission.Admitted(&metav1.ObjectMeta{Annotations: map[string]string{"jobkit/admission": text}}, job)
		if got := fmt.Sprint(jobs.Validate(job)); !strings.Contains(got, want) || !strings.Contains(got, "annotations[jobkit/admission]") {
			t.Errorf("%s: got %s", text, got)
		}
	}
	if _, _, err := admission.Apply(corev1.PodTemplateSpec{}, admission.Directives{Count: ptr.To[int32](1)}); err == nil {
		t.Error("Apply has dropped a count")
	}
}
