package jobs

import (
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/apiobject"
	"github.com/jobkit/jobkit/internal/guard"
	"github.com/jobkit/jobkit/status"
)

// Object is any Kubernetes object. Those given to this package have their kind set.
type Object interface {
	metav1.Object
	runtime.Object
}

// Job is a read-only view of a job of any CRD.
type Job struct {
	// Owner is the object that the job is a view of. Package driver fills it in.
	Owner Owner
	// Roles are the groups of replicas, in an order that is the same on every pass.
	Roles []Role
	// Policy is how the job runs.
	Policy RunPolicy
	// PolicyPath is where the policy stands in the manifest, for errors. The default
	// is spec.runPolicy.
	PolicyPath *field.Path
	// Plugins wire the job for a framework or scheduler, in order.
	Plugins []Plugin
	// Monitors may declare that a replica has failed, before anything is decided.
	Monitors []Monitor
	// Status is the status as stored.
	Status status.Job
	// Errors are the mistakes found while describing the job. [Validate] reports them.
	Errors field.ErrorList
	// Unresolved is why the description is not complete, as when a shared template cannot be
	// read. The job then stalls, and can still be suspended or pass a deadline.
	Unresolved error

	// InvalidLimit, if set, fails a job that is invalid, is not suspended and has no active
	// child, once this long has passed since it stalled. A queue manager such as Kueue holds a job's quota
	// until the job finishes, so set it for the jobs that one admits.
	InvalidLimit time.Duration

	// Controller is the value of managedBy that means us. Package driver fills it in.
	Controller string
	// LabelPrefix is the domain before the slash in each label's key. The default is
	// Kubeflow's, "training.kubeflow.org". It must not change while the job has children.
	LabelPrefix string
	// Labels and Annotations are the object's own, where gang schedulers' options stand. Package driver fills them in.
	Labels, Annotations map[string]string
	// ClusterDomain is the cluster's DNS suffix. The default is "cluster.local".
	ClusterDomain string
	// NoDNS leaves Services and pod host names alone, for a job that needs none
	// or brings its own.
	NoDNS bool
	// Supervisor is a supervisor.Options, for a policy that restarts in place or watches progress. Package driver fills it in.
	Supervisor Supervisor
	// RunAs is the kind of child. The default is a pod.
	RunAs *ChildKind
	// Reads names objects in the job's namespace that plugins must see whoever owns
	// them. Package driver watches and caches them.
	Reads []Ref
	// ReadsPriorities has plugins always see [Snapshot.Priorities].
	ReadsPriorities bool
	// Dialect is for a kind that must behave as another operator's does. The zero value is Kubeflow's.
	Dialect Dialect
	// Overrides replaces single decisions.
	Overrides Overrides

	// annotated is what [WithPolicyAnnotation] has added to the policy.
	annotated *annotatedPolicy
	// realNames has each role's own name, by the one that [ForRoles] has given it.
	realNames map[string]string
	// ranks has those of each role with spares, by its name in lower case, in the job that [ByRank] shows.
	ranks map[string]*status.Ranks
}

// Dialect is all that differs between the operators whose kinds jobkit serves, apart from their children's labels.
type Dialect struct {
	// OperatorName is the value of the label operator-name. The default is the kind in lower
	// case, followed by "-controller". It must not change while the job has children.
	OperatorName string
	// EventReasons renames the reasons of events. Those are the kind followed by a state or "Resumed", such
	// as "JobSetRunning"; a restart's [Action], followed by "Uncounted" if it is free; package status's; or
	// "CreateRefused", for the refusal of a child.
	EventReasons map[string]string
	// EventSource, if set, has events written with this source, through the core API. Only there do they have one.
	EventSource string
	// ReadsPhases has the counts and Running follow the pods' phases. A pod is active once it has a node, and
	// needs no readiness unless a role waits for that. The roles' statuses have no selector.
	ReadsPhases bool
	// MovesQueue lets schedulingPolicy.queue change while the job runs, and has its PodGroups follow.
	MovesQueue bool
	// SkipsGangAdmission has pods made without waiting for their scheduler to admit their PodGroup.
	SkipsGangAdmission bool
	// LeavesStoppedUncounted keeps the children that still run at the job's success out of the count of
	// those that succeeded. Kubeflow counts them, and pipelines wait for that count.
	LeavesStoppedUncounted bool
	// NoRunPolicy says that manifests of the kind have no run policy, so that no message advises a field of one.
	NoRunPolicy bool
	// OneServiceOnly says that the kind never gives each replica a Service, whatever an operator's default is,
	// and that clean-up leaves its one Service.
	OneServiceOnly bool
}

// Overrides replaces decisions that [Decide] makes. A nil field keeps the default.
type Overrides struct {
	// Judge replaces [Judge]. So that it sees every exit, the kubelet then restarts
	// no container of a role whose restart policy is OnFailure.
	Judge func(Job, Child) Verdict
	// Backoff replaces [policy.Backoff].
	Backoff func(incidents int32) time.Duration
	// ScaleDown orders the children of a role that shrinks: those that sort first go
	// first. Indexes with no child go before any, and a leader after all. By default
	// the highest indexes go.
	ScaleDown func(a, b Child) int
}

// Owner identifies the object that owns a job's children.
type Owner struct {
	// Kind is the object's, and the next five are from its metadata.
	Kind       schema.GroupVersionKind
	Namespace  string
	Name       string
	UID        types.UID
	Generation int64
	Created    time.Time
	// Deleting is set if the object has a deletion timestamp.
	Deleting bool
}

// OwnerOf identifies an object of the given kind.
func OwnerOf(kind schema.GroupVersionKind, object metav1.Object) Owner {
	return Owner{
		Kind: kind, Namespace: object.GetNamespace(), Name: object.GetName(), UID: object.GetUID(),
		Generation: object.GetGeneration(), Created: object.GetCreationTimestamp().Time, Deleting: object.GetDeletionTimestamp() != nil,
	}
}

// Reference is the owner reference that makes an object the job's.
func (o Owner) Reference() metav1.OwnerReference {
	return metav1.OwnerReference{
		APIVersion: o.Kind.GroupVersion().String(), Kind: o.Kind.Kind, Name: o.Name, UID: o.UID,
		Controller: ptr.To(true), BlockOwnerDeletion: ptr.To(true),
	}
}

// Controls reports whether the object is the job's. Labels have no say in that.
func (o Owner) Controls(object metav1.Object) bool {
	controller := metav1.GetControllerOfNoCopy(object)
	return controller != nil && controller.UID == o.UID
}

func (o Owner) isNamedBy(reference metav1.OwnerReference) bool { return reference.UID == o.UID }

// Claims reports whether an object is the job's, or is a child that the job adopts: one
// with no controller, a replica's name and the job's labels, as a restore from a backup leaves.
func (j Job) Claims(child metav1.Object) bool {
	if j.Owner.Controls(child) {
		return true
	}
	role, index, named := j.ParseChildName(child.GetName())
	return named && j.mayAdopt(child) && (j.hasHad(role, index) || j.readsAsReplica(child))
}

// readsAsReplica is for an index that the job has no record of, as after a scale-down. A generated
// name can look like a replica's by chance, and so it never counts.
func (j Job) readsAsReplica(child metav1.Object) (reads bool) {
	if object, isObject := child.(Object); isObject && child.GetGenerateName() == "" {
		_ = guard.Do(func() { reads = j.ReadChild(object).Damage == "" }) // what cannot be read is not adopted
	}
	return reads
}

// mayAdopt is for an object that has a name that the job would give.
func (j Job) mayAdopt(object metav1.Object) bool {
	return object.GetNamespace() == j.Owner.Namespace && apiobject.Adoptable(object, j.Selector())
}

// Managed reports whether the job is ours to write to: it is not being deleted,
// and managedBy does not name another controller.
func (j Job) Managed() bool {
	return !j.Owner.Deleting && (j.Policy.ManagedBy == "" || j.Policy.ManagedBy == j.Controller)
}

// Role returns the role of that name, in any letter case. If the job has none, it
// returns the zero Role, which has no replicas.
func (j Job) Role(name string) Role { return *findRole(j.Roles, name) }

// noRole is what findRole returns for a name that no role has. It is never changed.
var noRole Role

func findRole(roles []Role, name string) *Role {
	for i := range roles {
		if len(roles[i].Name) == len(name) && (roles[i].Name == name || strings.EqualFold(roles[i].Name, name)) {
			return &roles[i]
		}
	}
	return &noRole
}
