package lifecycle

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
)

// reasonExited is the reason of a long-running replica's exit with 0.
const reasonExited = "Exited"

// Judge says what to do about one replica's result. The first failure rule that matches decides, then
// OnFailure, and then the role's restart policy. It does not consult [Overrides], so that an override
// can call it. Each call compiles the rules' patterns, and one that does not compile matches nothing.
func (s Spec) Judge(role string, result pods.Result) policy.Verdict {
	rules, _ := policy.Compile(s.FailureRules, s.OnFailure)
	own := Role{Name: role}
	if i := s.position(role); i >= 0 {
		own = s.Roles[i]
	}
	return own.judge(result, rules, s.FailureRules)
}

// judge is policy.Judge, and then what an optional or long-running role makes of that. A rule's action
// stands. Its charge for an exit with 0 stands only if the rule asks for that in so many words.
func (r *Role) judge(result pods.Result, compiled policy.Rules, rules []policy.FailureRule) policy.Verdict {
	verdict := policy.Judge(r.Name, result, r.RestartPolicy, compiled)
	if r.LongRunning && result.Reason == reasonExited && !chargesExplicitly(rules, verdict.Rule) {
		verdict.Counted = false
	}
	switch {
	case verdict.Rule != "" || verdict.Action == "":
	case r.Optional:
		verdict = policy.Verdict{Action: policy.RestartReplica}
	case r.LongRunning && !result.CannotStart && verdict.Action == policy.FailJob:
		verdict.Action = policy.RestartReplica
	}
	verdict.Exempt = r.Optional && result.Outcome == pods.Disruption && verdict.Action == policy.RestartReplica
	return verdict
}

// chargesExplicitly reports whether the rule that a verdict names sets Counted.
func chargesExplicitly(rules []policy.FailureRule, name string) bool {
	for i, rule := range rules {
		if cmp.Or(rule.Name, strconv.Itoa(i)) == name && rule.Counted != nil {
			return true
		}
	}
	return false
}

// A judge gives the incidents of one step their verdicts. It compiles the rules only if there is an incident.
type judge struct {
	job     *job
	rules   *policy.Rules
	mistake error
}

// incident judges an index's result. If its time is not known, it gets that of the step.
func (u *judge) incident(at place, result pods.Result) policy.Incident {
	j := u.job
	var verdict policy.Verdict
	if override := j.spec.Overrides.Judge; override != nil {
		member := j.member(at)
		if j.slot(at).isLost() {
			member.Replica = nil
		}
		verdict = override(member, result)
	}
	if !slices.Contains([]policy.Action{policy.FailJob, policy.RestartReplica, policy.RestartRole, policy.RestartJob}, verdict.Action) {
		verdict = j.roles[at.role].judge(result, u.compiled(), j.spec.FailureRules)
	}
	verdict.Action = cmp.Or(verdict.Action, policy.RestartReplica)
	// Its rank may go to another pod, which every peer must be told of.
	if j.roles[at.role].ranks != nil && verdict.Action != policy.FailJob {
		verdict.Action = policy.RestartJob
	}
	incident := j.incidentOf(at, result, verdict)
	incident.Named = verdict.Rule != "" && u.compiled().Names(incident.Role, result)
	return incident
}

func (u *judge) compiled() policy.Rules {
	if u.rules == nil {
		var rules policy.Rules
		rules, u.mistake = policy.Compile(u.job.spec.FailureRules, u.job.spec.OnFailure)
		u.rules = &rules
	}
	return *u.rules
}

func (j *job) incidentOf(at place, result pods.Result, verdict policy.Verdict) policy.Incident {
	result.Time = cmp.Or(result.Time, j.now)
	incident := policy.Incident{Name: j.nameOf(at), Role: j.roles[at.role].Name, Index: at.index, Result: result, Verdict: verdict}
	if finding := j.findingAt(at); finding != nil {
		incident.Certainty = finding.Certainty
	}
	if result.Remote {
		j.findRemoteRank(&incident, at)
	}
	return incident
}

// findingAt returns the finding that an index's result comes from, or nil.
func (j *job) findingAt(at place) *Finding {
	if s := j.slot(at); s.hasReplica() && j.replica(s).found {
		return j.replica(s).Finding
	}
	return nil
}

// findRemoteRank names the replica in which a launcher's failed rank ran, and gives the incident that replica's node.
func (j *job) findRemoteRank(incident *policy.Incident, launcher place) {
	rank, host := incident.Result.Rank, incident.Result.Host
	all := j.where((*slot).inPlay)
	hosts := slices.DeleteFunc(slices.Clone(all), func(at place) bool {
		process := j.replica(j.slot(at)).Process
		ranThere := rank != nil && process != nil && slices.Contains(process.Ranks, *rank)
		return !ranThere && (host == "" || j.nameOf(at) != host)
	})
	switch {
	case len(all) == 1 || (len(hosts) == 1 && hosts[0] == launcher):
	case len(hosts) == 1:
		incident.Culprit = j.nameOf(hosts[0])
		incident.Result.Node = j.replica(j.slot(hosts[0])).Node
	default:
		incident.Certainty = policy.Unknown
	}
}

// failEarlyExits makes the success of each long-running replica a failure.
func (j *job) failEarlyExits() {
	for i := range j.replicas {
		result := j.replicas[i].Result
		if result == nil || result.Outcome != pods.Success {
			continue
		}
		if role := j.find(j.replicas[i].Role); role >= 0 && j.roles[role].LongRunning {
			j.copyReplicas()
			j.replicas[i].Result = &pods.Result{
				Outcome: pods.Failure, Time: result.Time, Node: result.Node,
				Reason: reasonExited, Message: "it exited with 0, and its role must keep running",
			}
		}
	}
}
