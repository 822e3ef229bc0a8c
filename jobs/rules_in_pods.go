package jobs

import (
	"slices"
	"strings"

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
	return len(j.MessagePatterns(role.Name)) > 0 && !j.KindOf(role.Name).RunsSeveralPods() &&
		role.Main().TerminationMessagePolicy != corev1.TerminationMessageFallbackToLogsOnError
}

// judgesExits reports whether what a role's failure leads to depends on which rank has failed, and how.
func (j Job) judgesExits(role Role) bool {
	return j.Policy.OnFailure != "" || len(j.Policy.FailureRules) > 0 || role.restartPolicy() == RestartExitCode
}

// looksInside reports whether a role's pods get the supervisor so that it can tell how their ranks end. A role
// with no command is among them if another has one, since a plugin may give it one, as MPI's does.
func (j Job) looksInside(role Role) bool {
	if j.Supervisor == nil || !j.judgesExits(role) || role.Template == nil {
		return false
	}
	if kind := j.KindOf(role.Name); kind.Kind != podKind && !kind.WatchesPods {
		return false
	}
	// The supervisor gives no terminal, and runs only on Linux.
	spec := &role.Template.Spec
	if role.Main().TTY || (spec.OS != nil && spec.OS.Name != corev1.Linux) || spec.NodeSelector[corev1.LabelOSStable] == string(corev1.Windows) {
		return false
	}
	return slices.ContainsFunc(j.Roles, func(other Role) bool { return len(other.Main().Command) > 0 })
}

// isWrapped reports whether a role's own command runs under the supervisor.
func (j Job) isWrapped(role Role) bool {
	return j.supervises(role) && ((j.supervisedBy() != nil && !role.isHelper()) || len(role.Main().Command) > 0)
}

// hidingLaunchers exit with 1, whatever their ranks exit with.
var hidingLaunchers = []string{"torchrun", "torch.distributed.run", "torch.distributed.launch", "accelerate launch"}

// hidesExitCodes reports whether a role's exit codes matter, and its command names a launcher that would hide them.
func (j Job) hidesExitCodes(role Role) bool {
	namesCode := func(rule FailureRule) bool {
		return check.SelectsRole(rule.Roles, role.Name) && slices.ContainsFunc(rule.ExitCodes, func(code int32) bool { return code != 1 })
	}
	if !slices.ContainsFunc(j.Policy.FailureRules, namesCode) && (j.Policy.OnFailure != "" || role.restartPolicy() != RestartExitCode) {
		return false
	}
	command := strings.Join(slices.Concat(role.Main().Command, role.Main().Args), " ")
	return slices.ContainsFunc(hidingLaunchers, func(launcher string) bool { return strings.Contains(command, launcher) })
}

// blindRuleWarnings tells of each role whose log or whose ranks' exit codes no rule can see.
func (j Job) blindRuleWarnings() []string {
	var warnings []string
	for _, role := range j.Roles {
		if role.Replicas == 0 || !j.judgesExits(role) || j.isWrapped(role) {
			continue
		}
		if j.hidesLogFromRules(role) {
			warnings = append(warnings, role.TemplateField().String()+": messagePatterns see only the termination message. To match the log, give the container"+
				" a command and the operator --supervisor-image, or set terminationMessagePolicy: FallbackToLogsOnError, which shows the log's end in status")
		}
		if j.hidesExitCodes(role) {
			warnings = append(warnings, role.TemplateField().String()+": torchrun exits with 1 whatever its ranks do, so neither exitCodes nor ExitCode can match."+
				" To judge a rank's own code, give the container a command and the operator --supervisor-image")
		}
	}
	return warnings
}
