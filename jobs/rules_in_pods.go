package jobs

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/internal/check"
)

// A program's output may hold secrets, and more people may read a job than its logs. So a rule's
// patterns see a log only inside the pod, or where the template itself has the kubelet publish it.

// MessagePatterns lists the patterns of the failure rules that apply to a role's failures.
func (j Job) MessagePatterns(role string) []string {
	var all []string
	for _, rule := range j.Policy.FailureRules {
		if len(rule.MessagePatterns) > 0 && !rule.Disruption && check.SelectsRole(rule.Roles, role) {
			all = append(all, rule.MessagePatterns...)
		}
	}
	return all
}

// hidesLogFromRules reports whether a rule has patterns for a role whose template keeps its log
// out of the pod's status. The rules of batch Jobs are about those Jobs' own messages.
func (j Job) hidesLogFromRules(role Role) bool {
	return len(j.MessagePatterns(role.Name)) > 0 && j.KindOf(role.Name).Kind != batchKind &&
		role.Main().TerminationMessagePolicy != corev1.TerminationMessageFallbackToLogsOnError
}

// matchesInPod reports whether a role's pods get the supervisor so that it can match their logs.
func (j Job) matchesInPod(role Role) bool {
	return j.hidesLogFromRules(role) && j.Supervisor != nil && j.KindOf(role.Name).Kind == podKind && len(role.Main().Command) > 0
}

// messagePatternWarnings tells of each role whose log no rule can see.
func (j Job) messagePatternWarnings() []string {
	var warnings []string
	for _, role := range j.Roles {
		if role.Replicas > 0 && j.hidesLogFromRules(role) && !j.matchesInPod(role) && (j.supervisedBy() == nil || role.isHelper()) {
			warnings = append(warnings, role.TemplateField().String()+": messagePatterns see only the termination message. To match the log, give the container"+
				" a command and the operator --supervisor-image, or set terminationMessagePolicy: FallbackToLogsOnError, which shows the log's end in status")
		}
	}
	return warnings
}
