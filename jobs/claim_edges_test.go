package jobs_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

func claiming(edit func(*jobs.VolumeClaim)) jobs.Job {
	claim := jobs.VolumeClaim{Name: "data", Annotations: map[string]string{"backup": "daily"}, Spec: corev1.PersistentVolumeClaimSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources:   corev1.VolumeResourceRequirements{Requests: fixture.Resources("storage", "1Gi")},
	}}
	edit(&claim)
	job := NewJob(Specs{"Worker": Replicas(2, "")}, jobs.RunPolicy{VolumeClaims: []jobs.VolumeClaim{claim}})
	job.Roles[0].Template.Spec.Containers[0].VolumeDevices = []corev1.VolumeDevice{{Name: "data", DevicePath: "/dev/data"}}
	return job
}

func TestAClaimHasWhatItsSpecSays(t *testing.T) {
	run := Play(t, claiming(func(*jobs.VolumeClaim) {}), Want(status.Running))
	claim := fixture.Find[*corev1.PersistentVolumeClaim](run.Objects())
	if claim.Annotations["backup"] != "daily" || len(claim.Spec.AccessModes) != 1 || len(run.Pod("worker-0").Spec.Volumes) != 1 {
		t.Errorf("got %+v", claim)
	}
	if err := run.Do(Delete("PersistentVolumeClaim", "data-j"), Want(status.Stalled, status.ReasonResourceLost)); err != nil {
		t.Fatal(err)
	}
	if got := run.Status().Condition(status.Stalled).Message; !strings.Contains(got, "made only once") {
		t.Errorf("got %q", got)
	}
}

func TestEachMistakeInAClaimIsNamed(t *testing.T) {
	for want, edit := range map[string]func(*jobs.VolumeClaim){
		"[0].labels":       func(c *jobs.VolumeClaim) { c.Labels = map[string]string{"a b": "c"} },
		"spec.accessModes": func(c *jobs.VolumeClaim) { c.Spec.AccessModes = nil },
		"requests[iops]": func(c *jobs.VolumeClaim) {
			c.Spec.Resources.Requests = fixture.Resources("storage", "1Gi", "iops", "-1")
		},
	} {
		if errs := jobs.Validate(claiming(edit)); !strings.Contains(fmt.Sprint(errs), want) {
			t.Errorf("want %q in %v", want, errs)
		}
	}
}

func TestAClaimIsOnRecordForAsLongAsItMayExist(t *testing.T) {
	run := Play(t, claiming(func(*jobs.VolumeClaim) {}))
	recorded := func(edit func(*jobs.Job, *jobs.Snapshot)) bool {
		job, snapshot := seen(run)
		edit(&job, &snapshot)
		return len(decide(t, job, live(snapshot)).Status.MadeOnce) == 1
	}
	unwanted := func(job *jobs.Job) {
		job.Policy.VolumeClaims = nil
		job.Roles = NewJob(Specs{"Worker": Replicas(2, "")}, jobs.RunPolicy{}).Roles
	}
	withoutClaim := func(snapshot *jobs.Snapshot) {
		snapshot.Objects = slices.DeleteFunc(snapshot.Objects, func(object jobs.Object) bool { return object.GetName() == "data-j" })
	}
	for name, c := range map[string]struct {
		edit func(*jobs.Job, *jobs.Snapshot)
		want bool
	}{
		"the spec has dropped it, and it exists": {func(job *jobs.Job, _ *jobs.Snapshot) { unwanted(job) }, true},
		"it has gone too":                        {func(job *jobs.Job, s *jobs.Snapshot) { unwanted(job); withoutClaim(s) }, false},
		"claims cannot be read": {func(job *jobs.Job, s *jobs.Snapshot) {
			unwanted(job)
			withoutClaim(s)
			s.Unreadable = map[schema.GroupVersionKind]error{corev1.SchemeGroupVersion.WithKind("PersistentVolumeClaim"): errors.New("forbidden")}
		}, true},
		"an older status has no record": {func(job *jobs.Job, _ *jobs.Snapshot) { job.Status.MadeOnce, job.Status.Summary = nil, nil }, true},
	} {
		if got := recorded(c.edit); got != c.want {
			t.Errorf("%s: it is on record: %t", name, got)
		}
	}
}

func TestARetainedClaimThatIsTerminatingIsWaitedFor(t *testing.T) {
	job, snapshot := seen(Play(t, claiming(func(c *jobs.VolumeClaim) { c.Retain = true })))
	for i, object := range snapshot.Objects {
		if claim, isClaim := object.(*corev1.PersistentVolumeClaim); isClaim {
			claim = claim.DeepCopy()
			claim.DeletionTimestamp, claim.Finalizers = ptr.To(metav1.NewTime(snapshot.Now)), []string{"kubernetes.io/pvc-protection"}
			snapshot.Objects[i] = claim
		}
	}
	if plan := decide(t, job, live(snapshot)); plan.Status.Is(status.Stalled) || len(plan.Ensure) > 0 {
		t.Errorf("got %+v", plan)
	}
}

func TestAReplicasOwnObjectGoesWithItsIndex(t *testing.T) {
	job := NewJob(Specs{"Worker": Replicas(2, "")}, jobs.RunPolicy{})
	job.Plugins = []jobs.Plugin{jobs.PluginFunc(func(t jobs.Topology) (wiring jobs.Wiring, _ error) {
		for index := range t.Job.Roles[0].Members() {
			notes := jobs.NewResource(corev1.SchemeGroupVersion.WithKind("ConfigMap"), fmt.Sprint("notes-", index), func(*corev1.ConfigMap) {})
			notes.Replica = &jobs.Replica{Role: "Worker", Index: index}
			wiring.Resources = append(wiring.Resources, notes)
		}
		return wiring, nil
	})}
	if objects := Play(t, job, Scale("Worker", 1)).Objects(); len(objects) != 2 || objects[0].GetName() != "notes-0" {
		t.Errorf("got %v", objects)
	}
}
