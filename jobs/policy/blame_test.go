package policy_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
	"github.com/jobkit/jobkit/status"
)

func crash(name string, second int, code int32, symptom pods.Symptom) policy.Incident {
	made := incident(name, second, policy.RestartJob)
	made.Result.Exits = []pods.Exit{{Code: code}}
	made.Result.Symptom = symptom
	made.Result.Node = "node"
	return made
}

func TestBlame(t *testing.T) {
	type all = []policy.Incident
	for name, c := range map[string]struct {
		incidents all
		first     string
		certainty policy.Certainty
	}{
		"a lone crash":                      {all{crash("a", 1, 1, "")}, "a", policy.Sure},
		"a lost peer comes last":            {all{crash("a", 1, 1, pods.LostPeer), crash("b", 60, 1, "")}, "b", policy.Sure},
		"only lost peers":                   {all{crash("a", 1, 1, pods.LostPeer), crash("b", 2, 134, pods.LostPeer)}, "a", policy.Unknown},
		"the first error of a rank's own":   {all{crash("a", 2, 1, pods.OwnError), crash("b", 1, 1, pods.OwnError)}, "b", policy.Sure},
		"a code of its own, a little later": {all{crash("a", 1, 1, ""), crash("b", 3, 42, "")}, "b", policy.Guess},
		"a code of its own, much later":     {all{crash("a", 1, 1, ""), crash("b", 30, 42, "")}, "a", policy.Guess},
	} {
		if got := policy.Blame(c.incidents)[0]; got.Name != c.first || got.Certainty != c.certainty {
			t.Errorf("%s: got %s with the certainty %d", name, got.Name, got.Certainty)
		}
	}
}

func TestLostPeersAreNeverChargedBesideTheirCause(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		actions := rapid.SampledFrom([]policy.Action{policy.FailJob, policy.RestartReplica, policy.RestartJob})
		seconds := rapid.IntRange(1, 100)
		incidents := []policy.Incident{crash("culprit", seconds.Draw(t, "second"), 1, pods.OwnError)}
		for i := range rapid.IntRange(1, 8).Draw(t, "peers") {
			peer := crash(fmt.Sprint("peer", i), seconds.Draw(t, "second"), 1, pods.LostPeer)
			peer.Verdict.Action = actions.Draw(t, "action")
			incidents = append(incidents, peer)
		}
		if causes := policy.RootCauses(rapid.Permutation(incidents).Draw(t, "order")); len(causes) != 1 || causes[0].Name != "culprit" {
			t.Fatalf("got %+v", causes)
		}
	})
}

// stacksOf has a rank for each letter. A capital waits for the others, and a dot has written nothing.
func stacksOf(letters string) (stacks []policy.Stack) {
	for rank, letter := range letters {
		stack := policy.Stack{Rank: int32(rank), Digest: string(letter), Waits: letter >= 'A' && letter <= 'Z'}
		if letter == '.' {
			stack.Digest = ""
		}
		stacks = append(stacks, stack)
	}
	return stacks
}

func TestOddRanks(t *testing.T) {
	for letters, want := range map[string]struct {
		ranks     []int32
		certainty policy.Certainty
	}{
		"WWxW":  {[]int32{2}, policy.Sure},
		"W.WW":  {[]int32{1}, policy.Sure},
		"xW":    {[]int32{0}, policy.Sure},
		"xWWy":  {[]int32{0, 3}, policy.Sure},
		"VWWxW": {[]int32{3}, policy.Sure},
		"WWBW":  {[]int32{2}, policy.Guess},
		"iixi":  {[]int32{2}, policy.Guess},
		"xxWx":  {nil, policy.Unknown},
		"..x":   {nil, policy.Unknown},
		"WWWW":  {nil, policy.Unknown},
		"VW":    {nil, policy.Unknown},
		"xy":    {nil, policy.Unknown},
		"":      {nil, policy.Unknown},
	} {
		stacks := stacksOf(letters)
		for range 2 {
			odd, certainty := policy.OddRanks(stacks)
			var ranks []int32
			for _, stack := range odd {
				ranks = append(ranks, stack.Rank)
			}
			if !slices.Equal(ranks, want.ranks) || certainty != want.certainty {
				t.Errorf("%q: got %v with the certainty %d", letters, ranks, certainty)
			}
			slices.Reverse(stacks)
		}
	}
}

func TestANodeIsBlamedOnlyOnEvidence(t *testing.T) {
	disruption := func(reason string) policy.Incident {
		return policy.Incident{Result: pods.Result{Outcome: pods.Disruption, Reason: reason, Node: "node"}}
	}
	byRule := crash("a", 1, 3, "")
	byRule.Verdict.BlamesNode = true
	for name, c := range map[string]struct {
		incident policy.Incident
		want     bool
	}{
		"a program's bug":      {crash("a", 1, 1, pods.OwnError), false},
		"a bare exit":          {crash("a", 1, 139, ""), false},
		"a hardware error":     {crash("a", 1, 1, pods.NodeError), true},
		"a rule's word":        {byRule, true},
		"a dead node":          {disruption(pods.ReasonNodeLost), true},
		"a drain":              {disruption("EvictionByEvictionAPI"), false},
		"an eviction by Kueue": {disruption("WorkloadEvictedDueToPreempted"), false},
	} {
		if got := policy.BlamesNode(c.incident); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestANodeThatFailsManyJobsOnceEachIsFound(t *testing.T) {
	on := func(node string, minute int, blames bool) status.Incident {
		return status.Incident{Node: node, Time: metav1.NewTime(noon.Add(time.Duration(minute) * time.Minute)), BlamesNode: blames}
	}
	got := policy.SuspectNodes(noon,
		[]status.Incident{on("flaky", 1, true), on("flaky", 1, true), on("fine", 2, false)},
		[]status.Incident{on("repaired", -1, true), on("flaky", 3, true)},
		[]status.Incident{on("other", 4, true), on("other", 5, true), on("other", 6, true)})
	want := []policy.SuspectNode{
		{Name: "flaky", Jobs: 2, Incidents: 2, LastTime: noon.Add(3 * time.Minute)},
		{Name: "other", Jobs: 1, Incidents: 3, LastTime: noon.Add(6 * time.Minute)},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
