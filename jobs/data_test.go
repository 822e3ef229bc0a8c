package jobs_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

func retaining(retain bool) Step {
	return Edit(func(job *jobs.Job) {
		job.Policy.VolumeClaims = withClaim(jobs.VolumeClaim{Retain: retain}).Policy.VolumeClaims
	})
}

func TestALaterJobNeverDeletesARetainedClaim(t *testing.T) {
	for name, later := range map[string]struct {
		retain bool
		steps  steps
	}{
		"it has no retain":        {false, nil},
		"it drops its own retain": {true, steps{retaining(false)}},
	} {
		t.Run(name, func(t *testing.T) {
			cluster := NewCluster(Options{})
			if err := cluster.Submit(withClaim(jobs.VolumeClaim{Retain: true})).Do(Withdraw()); err != nil {
				t.Fatal(err)
			}
			second := cluster.Submit(withClaim(jobs.VolumeClaim{Retain: later.retain}))
			if err := second.Do(slices.Concat(steps{Start(), Want(status.Running)}, later.steps, steps{Withdraw(), wantClaims("data-j")})...); err != nil {
				t.Fatal(err)
			}
		})
	}
}

func TestTheJobThatMadeAClaimMayStopRetainingIt(t *testing.T) {
	Play(t, withClaim(jobs.VolumeClaim{Retain: true}), retaining(false), Withdraw(), wantClaims())
	Play(t, withClaim(jobs.VolumeClaim{}), retaining(true), retaining(false), Withdraw(), wantClaims())
}

func TestAJobLeavesAnothersClaimAlone(t *testing.T) {
	other := withClaim(jobs.VolumeClaim{})
	other.Owner.Name = "other"
	other.Owner.UID = "uid-other"
	for name, meta := range map[string]metav1.ObjectMeta{
		"a claim with no labels":            {},
		"a claim that another job retained": {Labels: other.Selector()},
		"a claim that another job owns":     {Labels: other.Selector(), OwnerReferences: []metav1.OwnerReference{other.Owner.Reference()}},
	} {
		t.Run(name, func(t *testing.T) {
			claim := &corev1.PersistentVolumeClaim{ObjectMeta: meta}
			claim.Name = "data-j"
			run := NewCluster(Options{}).Submit(withClaim(jobs.VolumeClaim{Retain: true}))
			refused := steps{Want(status.Stalled, status.ReasonNameTaken, "data-j"), WantChildren(), wantClaims()}
			if err := errors.Join(Put(claim)(run), run.Do(slices.Concat(refused, steps{retaining(false)}, refused)...)); err != nil {
				t.Fatal(err)
			}
		})
	}
}

func TestALaterJobDoesNotAdoptAPluginsRetainedObject(t *testing.T) {
	keeping := func(retained bool) jobs.Job {
		token := configMap("token", false)
		token.Retained = retained
		return wiredWith(crew(1, jobs.RunPolicy{}), jobs.Wiring{Resources: []jobs.Resource{token}})
	}
	cluster := NewCluster(Options{})
	err := cluster.Submit(keeping(true)).Do(Withdraw())
	second := cluster.Submit(keeping(false))
	if err := errors.Join(err, second.Do(Start(), Want(status.Running), Withdraw())); err != nil || fixture.Find[*corev1.ConfigMap](second.Objects()) == nil {
		t.Errorf("the object has gone, or: %v", err)
	}
}

func TestAJobMayHaveExactlyTheLimitOfClaims(t *testing.T) {
	job := withClaim(jobs.VolumeClaim{PerReplica: true})
	job.Roles[1].Replicas = 4096
	if errs := jobs.Validate(job); len(errs) > 0 {
		t.Error(errs)
	}
	job.Roles[1].Replicas++
	if errs := jobs.Validate(job); len(errs) != 1 || !strings.Contains(errs[0].Detail, "gives 4097 claims") {
		t.Error(errs)
	}
}

func TestNothingDeletesASidecarBeforeItsGraceIsOver(t *testing.T) {
	for name, runPolicy := range map[string]jobs.RunPolicy{
		"the TTL":            {TTLSecondsAfterFinished: ptr.To[int32](0)},
		"cleanPodPolicy All": {CleanPodPolicy: jobs.CleanAll},
	} {
		t.Run(name, func(t *testing.T) {
			role := Replicas(1, "")
			role.Template.Spec.Containers = append(role.Template.Spec.Containers, corev1.Container{Name: "upload", Image: "uploader"})
			job := NewJob(Specs{"a": role}, runPolicy)
			uploading := steps{ExitContainer("a-0", "main", 0), Wait(59 * time.Second), Want(status.Succeeded), WantChildren("a-0")}
			Play(t, job, append(uploading, Wait(time.Second), WantChildren())...)
			Play(t, job, append(uploading, ExitContainer("a-0", "upload", 0), WantChildren())...)
		})
	}
}
