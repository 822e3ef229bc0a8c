package jobs_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

func withClaim(claim jobs.VolumeClaim) jobs.Job {
	claim.Name = "data"
	claim.Spec.AccessModes = []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	claim.Spec.Resources.Requests = fixture.Resources("storage", "1Gi")
	job := NewJob(Specs{"Master": Replicas(1, ""), "Worker": Replicas(2, jobs.RestartExitCode)}, jobs.RunPolicy{VolumeClaims: []jobs.VolumeClaim{claim}})
	job.Roles[1].Template.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "data", MountPath: "/data"}}
	return job
}

func wantClaims(names ...string) Step {
	return func(run *Run) error {
		var got []string
		for _, object := range run.Objects() {
			if _, isClaim := object.(*corev1.PersistentVolumeClaim); isClaim {
				got = append(got, object.GetName())
			}
		}
		if !slices.Equal(got, names) {
			return fmt.Errorf("want the claims %q, got %q", names, got)
		}
		return nil
	}
}

func TestVolumeClaimsLastAsLongAsTheyShould(t *testing.T) {
	const kind = "PersistentVolumeClaim"
	both := wantClaims("data-j-worker-0", "data-j-worker-1")
	mounts := func(claim string) Step {
		return check("a mount of "+claim, func(run *Run) bool {
			return run.Pod("worker-1").Spec.Volumes[0].PersistentVolumeClaim.ClaimName == claim && len(run.Pod("master-0").Spec.Volumes) == 0
		})
	}
	Play(t, withClaim(jobs.VolumeClaim{}), mounts("data-j"), Suspend(), wantClaims("data-j"), Resume(), Finish(), wantClaims("data-j"), Withdraw(), wantClaims())
	Play(t, withClaim(jobs.VolumeClaim{PerReplica: true}), mounts("data-j-worker-1"), Suspend(), both, Resume(), Scale("Worker", 1), both, Scale("Worker", 2), both, Scale("Worker", 1), Withdraw(), wantClaims())
	Play(t, withClaim(jobs.VolumeClaim{PerReplica: true, Retain: true}), Scale("Worker", 1), both, Withdraw(), both)
	Play(t, withClaim(jobs.VolumeClaim{PerReplica: true}), Suspend(), Delete(kind, "data-j-worker-1"), Resume(),
		Want(status.Stalled, status.ReasonResourceLost, "data-j-worker-1"), WantChildren("master-0", "worker-0"))

	retain := Edit(func(job *jobs.Job) {
		job.Policy.VolumeClaims = withClaim(jobs.VolumeClaim{PerReplica: true, Retain: true}).Policy.VolumeClaims
	})
	for _, state := range []Step{Start(), Suspend(), Finish(), Scale("Worker", -1)} {
		Play(t, withClaim(jobs.VolumeClaim{PerReplica: true}), state, retain, Withdraw(), both)
	}

	restored := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: "data-j", Labels: withClaim(jobs.VolumeClaim{}).Selector()}}
	for _, retain := range []bool{false, true} {
		Play(t, withClaim(jobs.VolumeClaim{Retain: retain}), Delete(kind, "data-j"), Exit("worker-1", 137), wantClaims(), Put(restored), WantAttempt("worker-1", 1))
	}
}

func TestALaterJobUsesARetainedClaim(t *testing.T) {
	cluster := NewCluster(Options{})
	first := cluster.Submit(withClaim(jobs.VolumeClaim{Retain: true}))
	err := first.Do(Withdraw())
	second := cluster.Submit(withClaim(jobs.VolumeClaim{Retain: true}))
	err = errors.Join(err, second.Do(Start(), Want(status.Running), Withdraw(), wantClaims("data-j")))
	if n := strings.Count(cluster.Timeline().String(), "PersistentVolumeClaim data-j"); err != nil || n != 1 {
		t.Errorf("%v: the claim was written %d times:\n%s", err, n, cluster.Timeline())
	}
}

func TestClaimsUnderFaults(t *testing.T) {
	Stress(t, StressOptions{Seeds: 60}, withClaim(jobs.VolumeClaim{PerReplica: true}))
	Stress(t, StressOptions{Seeds: 60}, withClaim(jobs.VolumeClaim{Retain: true}))
}

func TestAClaimsMistakesAreNamed(t *testing.T) {
	for want, edit := range map[string]func(*jobs.Job){
		"volumeClaims[0].name: Invalid value: \"other\": must be mounted": func(j *jobs.Job) { j.Policy.VolumeClaims[0].Name = "other" },
		"volumeClaims[1].name: Duplicate":                                 func(j *jobs.Job) { j.Policy.VolumeClaims = slices.Repeat(j.Policy.VolumeClaims, 2) },
		"spec.resources.requests[storage]":                                func(j *jobs.Job) { j.Policy.VolumeClaims[0].Spec.Resources.Requests = nil },
		"volumes[0].name":                                                 func(j *jobs.Job) { j.Roles[0].Template.Spec.Volumes = []corev1.Volume{{Name: "data"}} },
		"a job may have 4096":                                             func(j *jobs.Job) { j.Roles[1].Replicas = 5000 },
		"[Master].template.spec.containers[0].volumeMounts[0].name": func(j *jobs.Job) {
			j.Roles[0].Template.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "typo", MountPath: "/data"}}
		},
	} {
		job := withClaim(jobs.VolumeClaim{PerReplica: true})
		edit(&job)
		if got := fmt.Sprint(jobs.Validate(job)); !strings.Contains(got, want) {
			t.Errorf("want %s, got %s", want, got)
		}
	}
}

func TestAFieldThatTheServerDefaultsIsNoDifference(t *testing.T) {
	kind := resourcev1.SchemeGroupVersion.WithKind("ResourceClaimTemplate")
	for _, policy := range []jobs.ResourcePolicy{jobs.KeepUpToDate, jobs.MakeOnce, jobs.Recreate} {
		asking := func(exactly resourcev1.ExactDeviceRequest) jobs.Plugin {
			resource := jobs.NewResource(kind, "device", func(template *resourcev1.ResourceClaimTemplate) {
				template.Spec.Spec.Devices.Requests = []resourcev1.DeviceRequest{{Name: "device", Exactly: ptr.To(exactly)}}
			})
			resource.Policy = policy
			return wiring(jobs.Wiring{Resources: []jobs.Resource{resource}})
		}
		first := resourcev1.ExactDeviceRequest{DeviceClassName: "gpu", AdminAccess: ptr.To(true)}
		run := Play(t, crew(1, jobs.RunPolicy{}), withPlugins(asking(first)))
		stored := fixture.Find[*resourcev1.ResourceClaimTemplate](run.Objects()).DeepCopy()
		stored.Spec.Spec.Devices.Requests[0].Exactly.Count = 1
		writes := func(plugin jobs.Plugin) string {
			job := run.Job()
			job.Plugins = []jobs.Plugin{plugin}
			plan := decide(t, job, jobs.Snapshot{Now: Epoch(), Children: run.Children(), Objects: []jobs.Object{stored, fixture.Find[*corev1.Service](run.Objects())}})
			return fmt.Sprint(len(plan.Update), " updates, ", len(plan.Delete), " deletes")
		}

		const none = "0 updates, 0 deletes"
		want := map[jobs.ResourcePolicy]string{jobs.KeepUpToDate: "1 updates, 0 deletes", jobs.MakeOnce: none, jobs.Recreate: "0 updates, 1 deletes"}[policy]
		unchanged, removed := writes(asking(first)), writes(asking(resourcev1.ExactDeviceRequest{DeviceClassName: "gpu"}))
		if unchanged != none || removed != want {
			t.Errorf("%s: unchanged it has %s, and with a field removed %s", policy, unchanged, removed)
		}
	}
}

func TestASharedDeviceClaimGoesWhenTheJobStops(t *testing.T) {
	job := crew(1, jobs.RunPolicy{})
	job.Plugins = []jobs.Plugin{wiring(jobs.Wiring{Resources: []jobs.Resource{
		jobs.NewResource(resourcev1.SchemeGroupVersion.WithKind("ResourceClaim"), "link", func(*resourcev1.ResourceClaim) {}),
	}})}
	has := func(want bool) Step {
		return check(fmt.Sprint("a claim: ", want), func(run *Run) bool { return (fixture.Find[*resourcev1.ResourceClaim](run.Objects()) != nil) == want })
	}
	Play(t, job, has(true), Suspend(), has(false), Resume(), has(true), Finish(), has(false))
}
