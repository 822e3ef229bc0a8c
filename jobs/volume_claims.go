package jobs

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/internal/check"
	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/jobs/pods"
)

// VolumeClaim is a PersistentVolumeClaim that a job makes for itself. A pod gets it as a
// volume if one of its containers mounts that name.
// +kubebuilder:object:generate=true
type VolumeClaim struct {
	// Name is the volume's. The claim is NAME-JOB, or NAME-JOB-ROLE-INDEX for one replica's.
	Name string `json:"name"`
	// Spec is the claim's. It is read only when the claim is made.
	Spec corev1.PersistentVolumeClaimSpec `json:"spec"`
	// Labels are added to the claim's own.
	Labels map[string]string `json:"labels,omitempty"`
	// Annotations are the claim's.
	Annotations map[string]string `json:"annotations,omitempty"`
	// PerReplica gives each replica that mounts it a claim of its own, which its replacements get too.
	PerReplica bool `json:"perReplica,omitempty"`
	// Retain keeps the claim when the job is deleted. A later job of the same name uses it, and never deletes it.
	Retain bool `json:"retain,omitempty"`
}

// maxClaims bounds a job's claims, each of which status lists by name.
const maxClaims = 4096

var claimKind = corev1.SchemeGroupVersion.WithKind("PersistentVolumeClaim")

func wireVolumeClaims(t Topology) (Wiring, error) {
	job := t.Job
	var wiring Wiring
	for _, claim := range job.Policy.VolumeClaims {
		if !claim.PerReplica {
			wiring.Resources = append(wiring.Resources, claim.resource(job, nil))
			continue
		}
		for _, role := range job.Roles {
			if !claim.isUsedBy(&role.Template.Spec) {
				continue
			}
			for index := range role.Members() {
				wiring.Resources = append(wiring.Resources, claim.resource(job, &Replica{Role: role.Name, Index: index}))
			}
		}
	}
	wiring.Edit = func(d Draft) {
		for _, claim := range job.Policy.VolumeClaims {
			if claim.isUsedBy(&d.Pod.Spec) {
				source := &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.nameFor(job, &d.Replica)}
				pods.AddVolume(&d.Pod.Spec, claim.Name, corev1.VolumeSource{PersistentVolumeClaim: source})
			}
		}
	}
	return wiring, nil
}

func (c VolumeClaim) nameFor(job Job, replica *Replica) string {
	if c.PerReplica {
		return c.Name + "-" + job.ChildName(replica.Role, replica.Index)
	}
	return c.Name + "-" + job.Owner.Name
}

func (c VolumeClaim) resource(job Job, replica *Replica) Resource {
	resource := NewResource(claimKind, c.nameFor(job, replica), func(claim *corev1.PersistentVolumeClaim) {
		claim.Labels = maps.Clone(c.Labels)
		claim.Annotations = maps.Clone(c.Annotations)
		claim.Spec = *c.Spec.DeepCopy()
	})
	resource.Policy = MakeOnce
	resource.Retained = c.Retain
	resource.Replica = replica
	return resource
}

func (c VolumeClaim) isUsedBy(spec *corev1.PodSpec) bool {
	uses := func(container corev1.Container) bool {
		return slices.ContainsFunc(container.VolumeMounts, func(mount corev1.VolumeMount) bool { return mount.Name == c.Name }) ||
			slices.ContainsFunc(container.VolumeDevices, func(device corev1.VolumeDevice) bool { return device.Name == c.Name })
	}
	return slices.ContainsFunc(spec.Containers, uses) || slices.ContainsFunc(spec.InitContainers, uses)
}

func validateVolumeClaims(job Job, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	seen := sets.New[string]()
	var claims int64
	for i, claim := range job.Policy.VolumeClaims {
		errs = append(errs, claim.Validate(job.Roles, path.Index(i), path.Index(i))...)
		if seen.Has(claim.Name) {
			errs = append(errs, field.Duplicate(path.Index(i).Child("name"), claim.Name))
		}
		seen.Insert(claim.Name)
		if !claim.PerReplica {
			claims++
		}
		for _, role := range job.Roles {
			if claim.PerReplica && claim.isUsedBy(&role.Template.Spec) {
				claims += int64(role.Span())
			}
		}
	}
	if claims > maxClaims {
		errs = append(errs, field.Forbidden(path, fmt.Sprintf("gives %d claims, and a job may have %d", claims, maxClaims)))
	}
	return errs
}

// Validate returns the claim's mistakes, for a manifest that has it elsewhere than in a run
// policy. Metadata is the path of what holds its name, and path that of what holds its spec.
func (c VolumeClaim) Validate(roles []Role, metadata, path *field.Path) field.ErrorList {
	errs := check.Form(metadata.Child("name"), c.Name, validation.IsDNS1123Label)
	errs = append(errs, check.Sorted(metavalidation.ValidateLabels(c.Labels, metadata.Child("labels")))...)
	if len(c.Spec.AccessModes) == 0 {
		errs = append(errs, field.Required(path.Child("spec", "accessModes"), "give one, such as ReadWriteOnce"))
	}
	requests := path.Child("spec", "resources", "requests")
	errs = append(errs, podspec.ValidateQuantities(requests, c.Spec.Resources.Requests)...)
	if _, sized := c.Spec.Resources.Requests[corev1.ResourceStorage]; !sized {
		errs = append(errs, field.Required(requests.Key(string(corev1.ResourceStorage)), "give the claim's size"))
	}

	used := false
	for _, role := range roles {
		if role.Template == nil {
			continue
		}
		used = used || c.isUsedBy(&role.Template.Spec)
		if i := slices.IndexFunc(role.Template.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == c.Name }); i >= 0 {
			errs = append(errs, field.Invalid(role.TemplateField().Child("spec", "volumes").Index(i).Child("name"), c.Name, "is the name of one of the job's volume claims: remove this volume"))
		}
	}
	if !used {
		errs = append(errs, field.Invalid(metadata.Child("name"), c.Name, "must be mounted by a container of some template"))
	}
	return errs
}

// listRetentions takes the owner off the claims that an edit has made retained. That must
// work in any mode, because people decide to keep data when a job has stopped.
func listRetentions(seen *reading) []Update {
	var updates []Update
	for _, object := range seen.snapshot.Objects {
		if kindOf(object) != claimKind || !seen.job.Owner.Controls(object) || object.GetDeletionTimestamp() != nil {
			continue
		}
		owner := cmp.Or(object.GetAnnotations()[seen.job.label(annotationReplica)], seen.job.Owner.Name)
		retains := func(claim VolumeClaim) bool { return claim.Retain && object.GetName() == claim.Name+"-"+owner }
		if slices.ContainsFunc(seen.job.Policy.VolumeClaims, retains) {
			retained := copyOf(object)
			mark(seen.job, Resource{Retained: true}, retained)
			updates = append(updates, Update{Old: object, New: retained})
		}
	}
	return updates
}
