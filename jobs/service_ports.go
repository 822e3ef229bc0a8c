package jobs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/guard"
	"github.com/jobkit/jobkit/jobs/pods"
)

// declarePorts gives each of the job's own Services that is about to be made the ports of its
// pods' main containers, and those that plugins add. A mesh routes, and secures, only the ports that a Service declares.
// One that exists is left alone, so that an edit or an upgrade changes nothing under running pods.
func declarePorts(job Job, wirings []Wiring, ensure []Resource) {
	subdomain, _ := job.addressing()
	byRole := map[string][]corev1.ContainerPort{}
	portsOf := func(role Role) []corev1.ContainerPort {
		if _, known := byRole[role.Name]; !known && role.Span() > 0 {
			byRole[role.Name] = nil
			// The plugin's fault is reported when the pods are built.
			_ = guard.Do(func() {
				byRole[role.Name] = pods.Main(&samplePod(job, wirings, role).Spec, role.mainName()).Ports
			})
			for _, wiring := range wirings {
				for _, port := range wiring.Ports[role.Name] {
					byRole[role.Name] = append(byRole[role.Name], corev1.ContainerPort{ContainerPort: port})
				}
			}
		}
		return byRole[role.Name]
	}
	for _, resource := range ensure {
		service, isService := resource.Object.(*corev1.Service)
		if !isService || len(service.Spec.Ports) > 0 {
			continue
		}
		for _, role := range job.Roles {
			own := resource.Replica != nil && resource.Replica.Role == role.Name && service.Name == job.ChildName(role.Name, resource.Replica.Index)
			if own || service.Name == subdomain {
				service.Spec.Ports = withPorts(service.Spec.Ports, portsOf(role))
			}
		}
	}
}

// withPorts adds the ports that a Service lacks, each under a name of its own.
func withPorts(declared []corev1.ServicePort, ports []corev1.ContainerPort) []corev1.ServicePort {
	for _, port := range ports {
		protocol := cmp.Or(port.Protocol, corev1.ProtocolTCP)
		if slices.ContainsFunc(declared, func(other corev1.ServicePort) bool {
			return other.Port == port.ContainerPort && other.Protocol == protocol
		}) {
			continue
		}
		name := port.Name
		if name == "" || slices.ContainsFunc(declared, func(other corev1.ServicePort) bool { return other.Name == name }) {
			// No prefix may read as a protocol, from which a mesh would guess.
			name = strings.ToLower(fmt.Sprintf("port-%d-%s", port.ContainerPort, protocol))
		}
		declared = append(declared, corev1.ServicePort{Name: name, Protocol: protocol, Port: port.ContainerPort})
	}
	return declared
}
