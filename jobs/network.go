package jobs

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/stored"
	"github.com/jobkit/jobkit/status"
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
//
// It does not say whether the job needs one. [Decide] makes none for a job with NoDNS, and
// for one with a Service for each replica it makes those instead. The pods of such a job
// have no subdomain, so this Service gives them no name.
func NewService(job Job) *corev1.Service {
	subdomain, _ := job.addressing()
	service := &corev1.Service{}
	job.own(service, serviceKind, cmp.Or(subdomain, job.Owner.Name))
	fillService(service, job.Selector())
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
	case j.Status.ServicePerReplica || j.Status.Subdomain != "":
		return j.Status.Subdomain, j.Status.ServicePerReplica
	case j.NoDNS:
		return "", false
	case j.Policy.ServicePerReplica || slices.ContainsFunc(j.Roles, Role.namesItsHost):
		return "", true
	}
	return cmp.Or(j.Policy.Subdomain, j.Owner.Name), false
}

// hasDNS reports whether the job's pods have names. An edit does not take them from those that run.
func (j Job) hasDNS() bool { return !j.NoDNS || j.Status.ServicePerReplica || j.Status.Subdomain != "" }

// namesItsHost reports whether the template takes the fields that a shared Service needs.
func (r Role) namesItsHost() bool {
	return r.Template != nil && (r.Template.Spec.Hostname != "" || r.Template.Spec.Subdomain != "")
}

func (j Job) searchDomain(subdomain string) string {
	return subdomain + "." + j.Owner.Namespace + ".svc." + cmp.Or(j.ClusterDomain, "cluster.local")
}

func (j Job) addDNS(pod *corev1.Pod) {
	if !j.hasDNS() {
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

// pinnedAddressing is the addressing that belongs in status. The spec chooses it only while
// the job has no child. Pods that another operator made without a subdomain have a Service each.
func pinnedAddressing(seen *reading) (subdomain string, perReplica bool) {
	job := seen.job
	hadChildren := func(role status.Replicas) bool { return role.CreatedIndexes != "" }
	if len(seen.children) == 0 && !slices.ContainsFunc(slices.Collect(maps.Values(job.Status.ReplicaStatuses)), hadChildren) {
		job.Status.Subdomain = ""
		job.Status.ServicePerReplica = false
	}
	hasOwnService := func(child Child) bool {
		pod, _ := child.Object.(*corev1.Pod)
		return stored.HasServicePerReplica(job.Status, pod)
	}
	if job.Status.ChildKind == "" && !job.NoDNS && slices.ContainsFunc(seen.children, hasOwnService) {
		job.Status.ServicePerReplica = true
	}
	return job.addressing()
}

// serviceResource keeps the job's headless Service.
func serviceResource(job Job) Resource {
	return Resource{Object: NewService(job), Fill: func(object Object) { fillService(object.(*corev1.Service), job.Selector()) }}
}

// servicesToCleanUp lists a finished job's Services once no child is alive. Until then
// one may still need its peers' names.
func servicesToCleanUp(seen *reading, next *stepped) []Object {
	cleans := seen.job.Policy.CleanPodPolicy == CleanRunning || seen.job.Policy.CleanPodPolicy == CleanAll
	alive := slices.ContainsFunc(next.children, func(child Child) bool { return !child.Ended })
	if !cleans || alive || seen.blind() || !seen.job.hasDNS() || seen.job.Dialect.OneServiceOnly {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(seen.snapshot.Objects), func(object Object) bool { return kindOf(object) != serviceKind })
}
