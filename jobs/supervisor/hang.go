package supervisor

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
)

// stacksLimit is how long a hung job waits for its ranks' stacks.
const stacksLimit = 5 * time.Second

func progressLimits(p jobs.RunPolicy) policy.ProgressLimits {
	return policy.ProgressLimits{
		Deadline: limits.Seconds(max(ptr.Deref(p.ProgressDeadlineSeconds, 0), 0)),
		Warmup:   limits.Seconds(max(ptr.Deref(p.ProgressWarmupSeconds, 0), 0)),
	}
}

// Check declares one replica failed if the job has passed its progress deadline.
func (Options) Check(t jobs.Topology) (jobs.Findings, error) {
	limit := progressLimits(t.Job.Policy)
	watched := watchedChildren(t)
	if _, hung, wait := policy.Hung(activitiesOf(watched), limit, t.Now); !hung {
		return jobs.Findings{RequeueAfter: wait}, nil
	}

	// Which replica is named must not depend on the order of the snapshot.
	position := func(child *jobs.Child) int {
		return slices.IndexFunc(t.Job.Roles, func(role jobs.Role) bool { return role.Name == child.Role })
	}
	slices.SortFunc(watched, func(a, b *jobs.Child) int { return cmp.Or(position(a)-position(b), cmp.Compare(a.Index, b.Index)) })
	hang, _, _ := policy.Hung(activitiesOf(watched), limit, t.Now)
	finding := jobs.Finding{
		Role:       watched[hang.Replica].Role,
		Index:      watched[hang.Replica].Index,
		Reason:     policy.ReasonNoProgress,
		Message:    fmt.Sprintf("the job has made no progress for %s, and its deadline is %s", t.Now.Sub(hang.Since).Round(time.Second), limit.Deadline),
		Disruption: hang.Unheard,
		PodIsSound: !hang.Unheard,
		Since:      hang.Since,
	}
	if hang.Unheard {
		finding.Message += "; this replica's supervisor is no longer heard"
		return jobs.Findings{Failed: []jobs.Finding{finding}}, nil
	}
	if wait := untilStacks(watched, t.Now); wait > 0 {
		return jobs.Findings{RequeueAfter: wait}, nil
	}
	return jobs.Findings{Failed: []jobs.Finding{withStuckRank(finding, watched)}}, nil
}

// hangsSince is Check's verdict for the hub, which sees the retired children too.
func hangsSince(job jobs.Job, children []jobs.Child, now time.Time) (since time.Time, hung bool) {
	if job.Policy.ProgressDeadlineSeconds == nil || job.Policy.Suspend || job.Status.Finished() {
		return time.Time{}, false
	}
	// Most passes end here, before the attempts have been looked up.
	limit := progressLimits(job.Policy)
	isRecent := func(c jobs.Child) bool { return c.Process != nil && now.Sub(c.Process.Activity.Step) < limit.Deadline }
	if slices.ContainsFunc(children, isRecent) {
		return time.Time{}, false
	}
	isRetired := func(c jobs.Child) bool { return c.Attempt < job.Status.Attempt(c.Role, c.Index) }
	current := slices.DeleteFunc(slices.Clone(children), isRetired)
	hang, hung, _ := policy.Hung(activitiesOf(watchedChildren(jobs.Topology{Job: job, Children: current})), limit, now)
	return hang.Since, hung
}

// untilStacks is how long some child's stacks are still to be waited for.
func untilStacks(children []*jobs.Child, now time.Time) (wait time.Duration) {
	for _, child := range children {
		if process := child.Process; !process.StacksAsked.IsZero() && !process.HasStacks {
			wait = max(wait, process.StacksAsked.Add(stacksLimit).Sub(now))
		}
	}
	return wait
}

// withStuckRank returns a hang's finding about the replica that the others wait for, or else says that this is not known.
func withStuckRank(finding jobs.Finding, children []*jobs.Child) jobs.Finding {
	var stacks []policy.Stack
	for i, child := range children {
		for _, stack := range child.Process.Stacks {
			stack.Replica = i
			stacks = append(stacks, stack)
		}
	}
	odd, certainty := policy.OddRanks(stacks)
	finding.Certainty = certainty
	if len(odd) == 0 {
		// A job of one replica has no other to blame.
		if len(children) == 1 && len(stacks) > 0 {
			finding.Certainty = policy.Sure
		}
		return finding
	}
	finding.Role = children[odd[0].Replica].Role
	finding.Index = children[odd[0].Replica].Index
	finding.Rank = &odd[0].Rank
	finding.Message += "; " + oddRanksText(odd)
	return finding
}

func oddRanksText(odd []policy.Stack) string {
	const mostListed = 8
	if len(odd) == 1 {
		return fmt.Sprintf("the stack of rank %d differs from the rest", odd[0].Rank)
	}
	var ranks []string
	for _, stack := range odd[:min(len(odd), mostListed)] {
		ranks = append(ranks, strconv.Itoa(int(stack.Rank)))
	}
	if len(odd) > mostListed {
		ranks = append(ranks, fmt.Sprintf("and %d more", len(odd)-mostListed))
	}
	return "the stacks of ranks " + strings.Join(ranks, ", ") + " differ from the rest"
}

func activitiesOf(children []*jobs.Child) []policy.Activity {
	activities := make([]policy.Activity, len(children))
	for i, child := range children {
		activities[i] = child.Process.Activity
	}
	return activities
}

// watchedChildren lists the children that are to make progress. There are none while a role whose
// turn has come lacks replicas, since the others may well wait for those. Nor are there any while
// some child has an incident, which comes first, or has no supervisor, since it may be the one that prints.
func watchedChildren(t jobs.Topology) []*jobs.Child {
	present := map[string]int32{}
	helpers := map[string]bool{}
	for _, role := range t.Job.Roles {
		present[role.Name] = storedSuccesses(t.Job, role)
		helpers[role.Name] = isHelper(role)
	}
	var watched []*jobs.Child
	for i := range t.Children {
		child := &t.Children[i]
		_, hasRank := t.Job.Status.ReplicaStatuses[child.Role].Ranks.RankOf(child.Index)
		switch {
		case !hasRank:
		case child.Result != nil && child.Result.Outcome == pods.Success:
			if !t.Job.Status.ReplicaStatuses[child.Role].SucceededIndexes.Has(child.Index) {
				present[child.Role]++
			}
		case child.Result != nil || (isOfAttempt(child) && child.Process.Result != nil):
			return nil
		case !hasBegun(child):
		case helpers[child.Role]:
			present[child.Role]++
		case child.Process == nil:
			return nil
		default:
			present[child.Role]++
			watched = append(watched, child)
		}
	}
	for _, role := range t.Job.Roles {
		if t.Job.Status.ReplicaStatuses[role.Name].Started && present[role.Name] < min(role.Required(), role.Size())-role.Spares {
			return nil
		}
	}
	return watched
}

// storedSuccesses counts a role's members that status knows to have succeeded.
func storedSuccesses(job jobs.Job, role jobs.Role) (count int32) {
	for index := range job.Status.ReplicaStatuses[role.Name].SucceededIndexes.All() {
		if _, chosen := slices.BinarySearch(role.Indexes, index); chosen || (role.Indexes == nil && index < role.Replicas) {
			count++
		}
	}
	return count
}

func isOfAttempt(child *jobs.Child) bool {
	return child.Process != nil && child.Process.Attempt == child.Attempt
}

// hasBegun reports whether a child's program runs, or did until its node failed.
func hasBegun(child *jobs.Child) bool {
	if !child.UnreachableSince.IsZero() || !child.RebootTime.IsZero() {
		return true
	}
	// Between a container's exit and the kubelet's restart of it, nothing runs.
	if child.Process != nil && child.Process.Idle && !child.Process.Holds {
		return false
	}
	return child.Ready || (isOfAttempt(child) && !child.Process.Activity.Started.IsZero())
}
