package jobs

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/check"
)

// roleKeyWarnings tells of a role whose key in the manifest is in another letter case.
func (j Job) roleKeyWarnings() []string {
	var warnings []string
	for _, role := range j.Roles {
		if check.IsMiscased(role.Path, role.Name) {
			warnings = append(warnings, fmt.Sprintf("%s: write this key as %s, or Kueue and autoscalers do not see these replicas", role.Path, role.Name))
		}
	}
	return warnings
}

// replicaServiceName finds an address such as train-worker-0.team.svc.
var replicaServiceName = regexp.MustCompile(`[\w$(){}-]+-(master|worker|chief|ps|evaluator)-[\w$(){}]+\.[\w$(){}-]+\.svc\b`)

// addressWarnings tells of a template that counts on a Service for each replica, which the job does not have.
func (j Job) addressWarnings() []string {
	if _, perReplica := j.addressing(); perReplica || j.Dialect.NoRunPolicy {
		return nil
	}
	for _, role := range j.Roles {
		for _, containers := range [...][]corev1.Container{role.Template.Spec.InitContainers, role.Template.Spec.Containers} {
			for i := range containers {
				if address := replicaServiceIn(&containers[i]); address != "" {
					return []string{fmt.Sprintf("%s: %s resolves only if its job sets servicePerReplica: set that, or write POD.JOB.NAMESPACE.svc", role.TemplateField(), address)}
				}
			}
		}
	}
	return nil
}

func replicaServiceIn(container *corev1.Container) string {
	words := slices.Concat(container.Command, container.Args)
	for _, variable := range container.Env {
		words = append(words, variable.Value)
	}
	for _, word := range words {
		if !strings.Contains(word, ".svc") {
			continue
		}
		if address := replicaServiceName.FindString(word); address != "" {
			return address
		}
	}
	return ""
}
