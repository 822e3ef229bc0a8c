package jobs

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/jobs/lifecycle"
)

// Kubeflow gives each replica a Service of its name, so that any pod can call it as POD.NAMESPACE.svc. Beside
// a job's one Service, only the replicas that are likely to be called so get theirs.

// replicaServiceName finds an address such as train-worker-0.team.svc.
var replicaServiceName = regexp.MustCompile(`[\w$(){}-]+-(master|worker|chief|ps|evaluator)-[\w$(){}]+\.[\w$(){}-]+\.svc\b`)

// A serviceScope says which of a job's replicas have a Service of their own.
type serviceScope int

const (
	forNone serviceScope = iota
	forLeader
	forAll
)

func (j Job) serviceScope() serviceScope {
	switch _, perReplica := j.addressing(); {
	case perReplica:
		return forAll
	case j.Dialect.OneServiceOnly || len(validation.IsDNS1035Label(j.Owner.Name)) > 0:
		return forNone
	case slices.ContainsFunc(j.Roles, Role.callsReplicaServices):
		return forAll
	}
	return forLeader
}

// callsReplicaServices reports whether the template has the address of a replica's own Service in it.
func (r Role) callsReplicaServices() bool {
	isAddress := func(word string) bool { return strings.Contains(word, ".svc") && replicaServiceName.MatchString(word) }
	hasAddress := func(variable corev1.EnvVar) bool { return isAddress(variable.Value) }
	for container := range podspec.AllContainers(&r.Template.Spec) {
		if slices.ContainsFunc(container.Command, isAddress) || slices.ContainsFunc(container.Args, isAddress) || slices.ContainsFunc(container.Env, hasAddress) {
			return true
		}
	}
	return false
}

func (s serviceScope) covers(role *Role, index int32) bool {
	return s == forAll || (s == forLeader && role.Leader && !role.Unindexed && index == 0)
}

// replicaService is optional unless the job's own pods need it.
func replicaService(job Job, role string, index int32) Resource {
	service := &corev1.Service{}
	service.Labels = job.replicaSelector(role, index)
	job.own(service, serviceKind, job.ChildName(role, index))
	fillService(service, job.replicaSelector(role, index))
	_, perReplica := job.addressing()
	return Resource{Object: service, Replica: &Replica{Role: role, Index: index}, Optional: !perReplica}
}

// listReplicaServices names the replicas that lack a Service of their own and should have
// one, and the Services of replicas that should not.
func listReplicaServices(seen *reading, next *stepped) (missing []Replica, unwanted []Object) {
	job := next.job
	if !job.hasDNS() {
		return nil, nil
	}
	scope := job.serviceScope()
	indexLabel := job.label(labelIndex)
	controlled := sets.New[string]()
	for _, object := range seen.snapshot.Objects {
		if kindOf(object) != serviceKind {
			continue
		}
		if job.Owner.Controls(object) {
			controlled.Insert(object.GetName())
		}
		role, index, named := job.ParseChildName(object.GetName())
		if named && object.GetLabels()[indexLabel] != "" && (!scope.covers(findRole(job.Roles, role), index) || !next.out.Wants(role, index)) {
			unwanted = append(unwanted, object)
		}
	}
	for i := range next.roles {
		role := &next.roles[i]
		for index := range role.Members() {
			if !scope.covers(role, index) {
				break
			}
			// Making one that has no owner adopts it.
			if next.out.Wants(role.Name, index) && !controlled.Has(job.ChildName(role.Name, index)) {
				missing = append(missing, Replica{Role: role.Name, Index: index})
			}
		}
	}
	return missing, unwanted
}

// withoutHeldServices leaves out the replicas whose own Service cannot be there for them:
// it is terminating, or Services cannot be read.
func withoutHeldServices(seen *reading, next *stepped, launch []lifecycle.Member) []lifecycle.Member {
	if _, perReplica := next.job.addressing(); !perReplica || len(launch) == 0 {
		return launch
	}
	if seen.snapshot.Unreadable[serviceKind] != nil {
		return nil
	}
	owned := ownedObjects(seen)
	return slices.DeleteFunc(launch, func(m lifecycle.Member) bool {
		service := owned[Ref{Kind: serviceKind, Name: next.job.ChildName(m.Role, m.Index)}]
		return service != nil && service.GetDeletionTimestamp() != nil
	})
}
