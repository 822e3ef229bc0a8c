package jobset

import (
	"cmp"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/apiobject"
	"github.com/jobkit/jobkit/jobs"
)

// ReasonServiceMismatch is why a set is Stalled when somebody else's Service has the
// name of its subdomain and does not select its pods. The set still runs.
const ReasonServiceMismatch = "ServiceMismatch"

var serviceKind = corev1.SchemeGroupVersion.WithKind("Service")

// subdomain is empty if the set wants no DNS.
func (s set) subdomain() string {
	network := ptr.Deref(s.Network, Network{})
	if !ptr.Deref(network.EnableDNSHostnames, true) {
		return ""
	}
	return cmp.Or(network.Subdomain, s.name)
}

// wireService keeps the set's Service, unless somebody else provides it.
func (s set) wireService(t jobs.Topology) (jobs.Wiring, error) {
	name := s.subdomain()
	theirs, exists := t.Object(serviceKind, name).(*corev1.Service)
	if !exists || t.Job.Owner.Controls(theirs) || apiobject.Adoptable(theirs, t.Job.Selector()) {
		return jobs.Wiring{Resources: []jobs.Resource{jobs.NewResource(serviceKind, name, func(service *corev1.Service) {
			service.Spec.ClusterIP, service.Spec.Selector = corev1.ClusterIPNone, t.Job.Selector()
			service.Spec.PublishNotReadyAddresses = ptr.Deref(ptr.Deref(s.Network, Network{}).PublishNotReadyAddresses, true)
		})}}, nil
	}

	wiring := jobs.Wiring{RequeueAfter: time.Minute} // it is not ours, so no watch reports on it
	selector := labels.SelectorFromValidatedSet(theirs.Spec.Selector)
	for i, role := range t.Job.Roles {
		first, last := jobs.Replica{Role: role.Name}, jobs.Replica{Role: role.Name, Index: role.Replicas - 1}
		for _, replica := range [...]jobs.Replica{first, last} {
			if role.Replicas > 0 && (selector.Empty() || !selector.Matches(labels.Merge(role.Template.Labels, s.marks(t.Job, i, replica)))) {
				wiring.Problem = &jobs.Problem{Reason: ReasonServiceMismatch, Message: fmt.Sprintf(
					"Service %s is not this set's and does not select the pods of %s, so their names do not resolve: delete it, or mend its selector", name, role.Name)}
				return wiring, nil
			}
		}
	}
	return wiring, nil
}
