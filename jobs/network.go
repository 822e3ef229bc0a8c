package jobs

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

var serviceKind = corev1.SchemeGroupVersion.WithKind("Service")

// Address is the name by which the job's pods reach a replica: HOST.SUBDOMAIN, or
// HOST alone if the job has a Service for each replica or no DNS. It does not check
// that the job has such a replica.
func (j Job) Address(role string, index int32) string {
	if subdomain, _ := j.addressing(); subdomain != "" {
		return j.ChildName(role, index) + "." + subdomain
	}
	return j.ChildName(role, index)
}

// NewService builds the job's headless Service. It publishes addresses that are
// not ready, because frameworks resolve their peers before they can be ready.
func NewService(job Job) *corev1.Service {
	subdomain, _ := job.addressing()
	service := &corev1.Service{}
	job.own(service, serviceKind, cmp.Or(subdomain, job.Owner.Name))
	fillService(service, job.Selector())
	return service
}

func newReplicaService(job Job, role string, index int32) *corev1.Service {
	service := &corev1.Service{}
	service.Labels = job.replicaSelector(role, index)
	job.own(service, serviceKind, job.ChildName(role, index))
	fillService(service, job.replicaSelector(role, index))
	return service
}

func fillService(service *corev1.Service, selector map[string]string) {
	service.Spec.ClusterIP = corev1.ClusterIPNone
	service.Spec.PublishNotReadyAddresses = true
	service.Spec.Selector = selector
}

// addressing is the job's subdomain, or that it has a Service for each replica.
// What status holds comes first, since running pods cannot learn new addresses.
func (j Job) addressing() (subdomain string, perReplica bool) {
	switch {
	case j.NoDNS:
		return "", false
	case j.Status.ServicePerReplica || j.Status.Subdomain != "":
		return j.Status.Subdomain, j.Status.ServicePerReplica
	case j.Policy.ServicePerReplica || slices.ContainsFunc(j.Roles, Role.namesItsHost):
		return "", true
	}
	return cmp.Or(j.Policy.Subdomain, j.Owner.Name), false
}

// namesItsHost reports whether the template takes the fields that a shared Service needs.
func (r Role) namesItsHost() bool {
	return r.Template != nil && (r.Template.Spec.Hostname != "" || r.Template.Spec.Subdomain != "")
}

func (j Job) searchDomain(subdomain string) string {
	return subdomain + "." + j.Owner.Namespace + ".svc." + cmp.Or(j.ClusterDomain, "cluster.local")
}

func (j Job) addDNS(pod *corev1.Pod) {
	if j.NoDNS {
		return
	}
	if pod.Spec.HostNetwork && pod.Spec.DNSPolicy == "" {
		pod.Spec.DNSPolicy = corev1.DNSClusterFirstWithHostNet
	}
	subdomain, _ := j.addressing()
	if subdomain == "" {
		return
	}
	pod.Spec.Hostname, pod.Spec.Subdomain = pod.Name, subdomain
	if pod.Spec.DNSConfig == nil {
		pod.Spec.DNSConfig = &corev1.PodDNSConfig{}
	}
	if search := j.searchDomain(subdomain); !slices.Contains(pod.Spec.DNSConfig.Searches, search) {
		pod.Spec.DNSConfig.Searches = append(pod.Spec.DNSConfig.Searches, search)
	}
}

// pinAddressing lets the spec choose the addressing only while there is no child.
// Pods that another operator made without a subdomain have a Service each.
func (p *pass) pinAddressing() {
	s := &p.job.Status
	if len(p.snapshot.Children) == 0 && !p.ledger.expectsChildren() {
		s.Subdomain, s.ServicePerReplica = "", false
	}
	takenOver := p.stored.ChildKind == "" && !p.job.NoDNS
	if takenOver && slices.ContainsFunc(p.snapshot.Children, lacksSubdomain) {
		s.ServicePerReplica = true
	}
	s.Subdomain, s.ServicePerReplica = p.job.addressing()
}

func lacksSubdomain(child Child) bool {
	pod, isPod := child.Object.(*corev1.Pod)
	return isPod && pod.Spec.Subdomain == ""
}

// planServices makes the Services that are missing and deletes those not wanted.
func (p *pass) planServices() {
	if p.job.NoDNS {
		return
	}
	subdomain, perReplica := p.job.addressing()
	if !perReplica {
		p.keep(NewResource(serviceKind, subdomain, func(s *corev1.Service) { fillService(s, p.job.Selector()) }))
	}
	indexLabel := p.job.label(labelIndex)
	for _, object := range p.snapshot.Objects {
		if kindOf(object) != serviceKind || object.GetLabels()[indexLabel] == "" {
			continue
		}
		role, index, ok := p.job.ParseChildName(object.GetName())
		if s := p.ledger.slot(role, index); ok && (!perReplica || s == nil || !s.member) {
			p.deleteObject(object)
		}
	}
	if !perReplica {
		return
	}
	for b, index := range p.ledger.members() {
		if p.owned[Ref{serviceKind, p.job.ChildName(b.role.Name, index)}] == nil && p.spend() {
			p.plan.Ensure = append(p.plan.Ensure, Resource{Object: newReplicaService(p.job, b.role.Name, index)})
		}
	}
}
