package policy

import (
	"cmp"
	"strconv"

	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs/pods"
)

// RestartPolicy says what a replica's failure means when no failure rule matches.
type RestartPolicy string

const (
	// RestartNever makes a failure fatal.
	RestartNever RestartPolicy = "Never"
	// RestartOnFailure has the kubelet restart a failed container. A failed pod is replaced.
	RestartOnFailure RestartPolicy = "OnFailure"
	// RestartAlways has the kubelet restart any container. A failed pod is replaced.
	RestartAlways RestartPolicy = "Always"
	// RestartExitCode replaces a pod that exits with 128 or more. Less is fatal, and a
	// failure with no exit code is retried. Give the pod itself the restart policy Never.
	RestartExitCode RestartPolicy = "ExitCode"
)

// Action is what a job does about a failed or disrupted replica.
type Action string

const (
	// FailJob ends the job.
	FailJob Action = "FailJob"
	// RestartReplica replaces that replica alone.
	RestartReplica Action = "RestartReplica"
	// RestartRole replaces every replica of its role, finished ones included.
	RestartRole Action = "RestartRole"
	// RestartJob starts the whole job again, in its start order.
	RestartJob Action = "RestartJob"
)

const actionNames = "FailJob, RestartReplica, RestartRole or RestartJob"

func (a Action) known() bool {
	return a == FailJob || a == RestartReplica || a == RestartRole || a == RestartJob
}

// Verdict is what to do about one replica.
type Verdict struct {
	// Action is empty if the replica has neither failed nor been disrupted.
	Action Action
	// Counted charges it to the backoff limit.
	Counted bool
	// Exempt keeps a disruption out of the count of disruptions, for a replica that the job can do without.
	Exempt bool
	// Rule is the name, or else the position, of the failure rule that matched.
	Rule string
	// BlamesNode is that rule's.
	BlamesNode bool
}

// firstSignalCode is the lowest exit code that stands for a signal, such as 137 for SIGKILL.
const firstSignalCode = 128

// Judge says what to do about the result of a replica of a role. The first rule that
// matches decides, then the rules' action for the rest, and then the restart policy,
// which is Never if it is empty or unknown. The role matters only to rules that name roles.
//
// Unless a rule says otherwise, a failure is counted, and a disruption is neither counted
// nor fatal. A pod that cannot start is fatal, and so is a Job that is out of retries, unless a rule without exit codes matches it.
// A hang restarts the job where a crash would restart one replica, since nobody knows which hangs.
// For a success, or the zero Result, Judge returns the zero Verdict.
func Judge(role string, result pods.Result, restart RestartPolicy, rules Rules) Verdict {
	if result.Outcome == pods.Success || result.Outcome == "" {
		return Verdict{}
	}
	atFault := result.Outcome == pods.Failure
	for i := range rules.rules {
		rule := &rules.rules[i]
		if rule.matches(role, &result) {
			return Verdict{Action: rule.Action, Counted: ptr.Deref(rule.Counted, atFault), Rule: cmp.Or(rule.Name, strconv.Itoa(i)), BlamesNode: rule.BlamesNode}
		}
	}

	action := cmp.Or(rules.otherwise, restart.actionFor(result.Exits))
	if result.CannotStart || result.OutOfRetries {
		action = FailJob
	}
	if !atFault && action == FailJob {
		action = RestartReplica
	}
	if result.Reason == ReasonNoProgress && action == RestartReplica {
		action = RestartJob
	}
	return Verdict{Action: action, Counted: atFault}
}

// actionFor is what the restart policy makes of a failure.
func (p RestartPolicy) actionFor(exits []pods.Exit) Action {
	switch p {
	case RestartOnFailure, RestartAlways:
		return RestartReplica
	case RestartExitCode:
		if len(exits) == 0 || exits[0].Code >= firstSignalCode {
			return RestartReplica
		}
	}
	return FailJob
}
