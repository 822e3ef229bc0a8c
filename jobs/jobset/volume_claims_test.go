package jobset_test

import (
	"encoding/json"
	"maps"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs/jobset"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

func TestASetsClaimsAreMadeAndMounted(t *testing.T) {
	for retention, owners := range map[string]int{`{}`: 1, `{"whenDeleted":"Delete"}`: 1, `{"whenDeleted":"Retain"}`: 0} {
		spec := jobset.Spec{ReplicatedJobs: []jobset.ReplicatedJob{fixture.Replicated("a", 1), fixture.Replicated("b", 1)}}
		spec.ReplicatedJobs[0].Template.Spec.Template.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "cache", MountPath: "/cache"}}
		manifest := `[{"retentionPolicy":` + retention + `,"templates":[{"metadata":{"name":"cache","labels":{"team":"a"}},
			"spec":{"accessModes":["ReadWriteMany"],"resources":{"requests":{"storage":"1Gi"}}}}]}]`
		if err := json.Unmarshal([]byte(manifest), &spec.VolumeClaimPolicies); err != nil {
			t.Fatal(err)
		}
		run := Play(t, fixture.JobSet(spec), Want(status.Running))
		claim := fixture.Find[*corev1.PersistentVolumeClaim](run.Objects())
		wantLabels := map[string]string{"team": "a", "jobset.sigs.k8s.io/jobset-name": "j"}
		if claim.Name != "cache-j" || len(claim.OwnerReferences) != owners || !maps.Equal(claim.Labels, wantLabels) {
			t.Errorf("%s: got %+v", retention, claim.ObjectMeta)
		}
		if a, b := run.Pod("a-0").Spec.Volumes, run.Pod("b-0").Spec.Volumes; len(a) != 1 || a[0].PersistentVolumeClaim.ClaimName != "cache-j" || len(b) > 0 {
			t.Errorf("got the volumes %v and %v", a, b)
		}
	}
}
