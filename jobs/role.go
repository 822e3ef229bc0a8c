package jobs

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs/pods"
)

// Role is a group of replicas that share a template.
type Role struct {
	// Name is the role's key in status. Child names and labels have it in lower case.
	Name string
	// Replicas is how many the spec asks for.
	Replicas int32
	// MinReplicas is how many must run, and MaxReplicas how many may: more is a mistake
	// in the spec. Zero means Replicas.
	MinReplicas, MaxReplicas int32
	// Spares is how many of Replicas wait in reserve. That is a mistake in the spec unless the kind sets
	// MayHaveSpares, which says that every plugin that tells these pods of their ranks is a [ByRank].
	Spares        int32
	MayHaveSpares bool
	// Indexes, if not nil, lists the members in ascending order, in place of the
	// lowest Replicas indexes. A queue sets it.
	Indexes []int32
	// RestartPolicy is the template's if unset, and failing that Never.
	RestartPolicy RestartPolicy
	// Template is the pod of each replica. It is never changed.
	Template *corev1.PodTemplateSpec
	// MainContainer names the container whose exit decides a replica. If the
	// template has none of that name, it is the first.
	MainContainer string
	// RunAs is the kind of the role's children, if that is not the job's. Of a [ChildKind], its labels
	// and MakeAllSuspended are not read here. It must not change while the role has children.
	RunAs *ChildKind
	// Leader marks index 0 as the replica that the others gather round.
	Leader bool
	// Optional replicas are not needed for the job to be Running or to succeed. Unless a
	// failure rule says otherwise, one that fails or is disrupted is replaced alone, and counts toward no limit.
	Optional bool
	// LongRunning replicas serve the others, and have no work to finish. Success does not wait
	// for them, and any exit is replaced: one with code 0 at no charge.
	LongRunning bool
	// Unsupervised keeps the supervisor out of its pods, as for a role that only prepares the work.
	// A restart replaces them, and progress is not watched while they run.
	Unsupervised bool
	// Unindexed leaves the index out of the name and labels of a role of one.
	Unindexed bool
	// FirstIndexLabel is added to the index in each replica's label, and not in its name.
	FirstIndexLabel int32
	// PodsPerReplica is how many pods a child runs at once. Zero means 1.
	PodsPerReplica int32
	// Path is where the role stands in the manifest, for errors.
	Path *field.Path
	// TemplatePath is where its template stands, if that is not Path's "template".
	TemplatePath *field.Path
	// Coupled says that the job's other processes crash when one of these replicas is lost,
	// as MPI's do. Such a crash is then part of the disruption: see [policy.Excuse].
	Coupled bool
	// FirstIsCoupled is Coupled for index 0 alone, as for the worker that holds an elastic job's rendezvous.
	FirstIsCoupled bool
}

// Roles turns the replica specs of a manifest, found at path, into roles.
//
// The known roles give the names that are allowed, in any letter case, with their
// order and their defaults, except that replicas default to 1. If none is given,
// any name is allowed and the order is alphabetical.
func Roles(path *field.Path, specs map[string]ReplicaSpec, known ...Role) ([]Role, field.ErrorList) {
	var roles []Role
	var errs field.ErrorList
	position := func(name string) int {
		return slices.IndexFunc(known, func(r Role) bool { return strings.EqualFold(r.Name, name) })
	}
	for _, name := range slices.Sorted(maps.Keys(specs)) {
		role := Role{Name: name}
		if i := position(name); i >= 0 {
			role = known[i]
		} else if len(known) > 0 {
			errs = append(errs, field.NotSupported(path.Key(name), name, roleNames(known)))
			continue
		}
		roles = append(roles, specs[name].fill(role, path.Key(name)))
	}
	if len(specs) == 0 {
		errs = append(errs, field.Required(path, "add at least one role"))
	}
	slices.SortStableFunc(roles, func(a, b Role) int { return position(a.Name) - position(b.Name) })
	return roles, errs
}

// Role is [Roles] for a spec that has a field of its own, found at path, rather than a key in a map.
func (s ReplicaSpec) Role(name string, path *field.Path) Role { return s.fill(Role{Name: name}, path) }

func (s ReplicaSpec) fill(role Role, path *field.Path) Role {
	role.Replicas = ptr.Deref(s.Replicas, 1)
	role.Spares = s.Spares
	role.RestartPolicy = cmp.Or(s.RestartPolicy, role.RestartPolicy)
	role.Template, role.Path = &s.Template, path
	return role
}

// Members yields the indexes that should have a child, in ascending order.
func (r Role) Members() iter.Seq[int32] {
	if r.Indexes != nil {
		return slices.Values(r.Indexes)
	}
	return func(yield func(int32) bool) {
		for index := range r.Replicas {
			if !yield(index) {
				return
			}
		}
	}
}

// Size is the number of members.
func (r Role) Size() int32 {
	if r.Indexes != nil {
		return int32(len(r.Indexes))
	}
	return r.Replicas
}

// Required is how many replicas must be ready or done for the role to be running.
func (r Role) Required() int32 {
	if r.Optional {
		return 0
	}
	return min(cmp.Or(r.MinReplicas, r.Replicas), r.Replicas)
}

// Span is one more than the highest index that the role can reach.
func (r Role) Span() int32 {
	span := max(r.Replicas, r.MaxReplicas)
	if n := len(r.Indexes); n > 0 {
		span = max(span, r.Indexes[n-1]+1)
	}
	return span
}

// Main returns the template's main container, or the zero value if it has none. What
// it points to is the template's, and must not be changed.
func (r Role) Main() corev1.Container {
	return ptr.Deref(r.mainContainer(), corev1.Container{})
}

func (r *Role) mainName() string {
	if main := r.mainContainer(); main != nil {
		return main.Name
	}
	return ""
}

func (r *Role) mainContainer() *corev1.Container {
	if r.Template == nil {
		return nil
	}
	return pods.Main(&r.Template.Spec, r.MainContainer)
}

func (r Role) restartPolicy() RestartPolicy {
	if r.RestartPolicy == "" && r.Template != nil {
		return cmp.Or(RestartPolicy(r.Template.Spec.RestartPolicy), RestartNever)
	}
	return cmp.Or(r.RestartPolicy, RestartNever)
}

func (r Role) path() *field.Path {
	return cmp.Or(r.Path, field.NewPath("spec", "replicaSpecs").Key(r.Name))
}

// TemplateField is TemplatePath, or its default.
func (r Role) TemplateField() *field.Path { return cmp.Or(r.TemplatePath, r.path().Child("template")) }

func roleNames(roles []Role) []string {
	names := make([]string, len(roles))
	for i, role := range roles {
		names[i] = role.Name
	}
	return names
}

// isHelper is true of a role that the job's success and progress do not depend on.
func (r Role) isHelper() bool { return r.Optional || r.LongRunning }
