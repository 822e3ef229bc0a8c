package jobs

import (
	"cmp"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// reasonExited is the reason of a long-running replica's exit with 0.
const reasonExited = "Exited"

func isSpecial(role Role) bool { return role.Optional || role.LongRunning }

// successRules are the job's, with optional and long-running roles left out of each rule that names none.
func (j Job) successRules() []SuccessRule {
	if !slices.ContainsFunc(j.Roles, isSpecial) {
		return j.Policy.SuccessRules
	}
	deciding := roleNames(slices.DeleteFunc(slices.Clone(j.Roles), isSpecial))
	rules := slices.Clone(j.Policy.SuccessRules)
	if len(rules) == 0 {
		rules = []SuccessRule{{}}
	}
	for i := range rules {
		if len(rules[i].Roles) > 0 {
			continue
		}
		rules[i].Roles = deciding
		if len(deciding) == 0 {
			rules[i].Roles = []string{""} // no role has this name, so the job runs until it is stopped
		}
	}
	return rules
}

// withEarlyExitsFailed returns the children with the success of each long-running one made a failure.
func withEarlyExitsFailed(job Job, children []Child) []Child {
	if job.Status.Finished() || !slices.ContainsFunc(job.Roles, func(role Role) bool { return role.LongRunning }) {
		return children
	}
	children = slices.Clone(children)
	for i := range children {
		child := &children[i]
		if child.Result != nil && child.Result.Outcome == Success && findRole(job.Roles, child.Role).LongRunning {
			child.Result = &Result{Outcome: Failure, Time: child.Result.Time, Node: child.Result.Node, Reason: reasonExited, Message: "it exited with 0, and its role must keep running"}
		}
	}
	return children
}

// soften is what an optional or long-running role makes of a verdict. A rule's action stands. Its
// charge for an exit with 0 stands only if the rule asks for that in so many words.
func (r *Role) soften(verdict Verdict, result *Result, rules []FailureRule) Verdict {
	if r.LongRunning && result.Reason == reasonExited && !chargesExplicitly(rules, verdict.Rule) {
		verdict.Counted = false
	}
	switch {
	case verdict.Rule != "" || verdict.Action == "":
	case r.Optional:
		verdict = Verdict{Action: RestartReplica}
	case r.LongRunning && !result.CannotStart && verdict.Action == FailJob:
		verdict.Action = RestartReplica
	}
	verdict.Exempt = r.Optional && result.Outcome == Disruption && verdict.Action == RestartReplica
	return verdict
}

// chargesExplicitly reports whether the rule that a verdict names sets Counted.
func chargesExplicitly(rules []FailureRule, name string) bool {
	for i, rule := range rules {
		if cmp.Or(rule.Name, strconv.Itoa(i)) == name && rule.Counted != nil {
			return true
		}
	}
	return false
}

func validateNeededRoles(job Job) field.ErrorList {
	if len(job.Roles) == 0 || slices.ContainsFunc(job.Roles, func(role Role) bool { return role.Required() > 0 }) {
		return nil
	}
	return field.ErrorList{field.Required(job.Roles[0].path().Child("replicas"), "a job needs at least one replica that is not optional")}
}
