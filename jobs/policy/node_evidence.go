package policy

import (
	"cmp"
	"slices"
	"time"

	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/status"
)

// BlamesNode reports whether an incident is evidence against its node. A failure is, if it shows a
// NodeError or a rule says so. A disruption is, unless somebody has chosen to remove the pod, as in a
// preemption or a drain.
func BlamesNode(incident Incident) bool {
	switch result := incident.Result; {
	case result.Node == "" || incident.Excused || incident.Certainty == Unknown:
		return false
	case incident.Verdict.BlamesNode:
		return true
	case incident.isDisruption():
		return !TraitsOf(result.Reason).SparesNode
	}
	return incident.Result.Symptom == pods.NodeError
}

// SuspectNode is the evidence against one node, from any number of jobs.
type SuspectNode struct {
	// Name is the node's.
	Name string
	// Jobs is how many jobs have had an incident that blames it. Incidents counts those of each job that began at different times.
	Jobs, Incidents int
	// LastTime is when the last began.
	LastTime time.Time
}

// SuspectNodes pools the evidence in some jobs' Incidents, from a time on. It finds a node that has failed many jobs once
// each, which no one job would rule out. Nodes that more jobs blame come first, then those with more incidents.
//
// A job's owner can make its program print a hardware error. So before you drain a node on this evidence, see that it comes from several owners.
func SuspectNodes(since time.Time, histories ...[]status.Incident) []SuspectNode {
	type event struct {
		node   string
		second int64
	}
	byName := map[string]*SuspectNode{}
	for _, history := range histories {
		seen, blamed := map[event]bool{}, map[string]bool{}
		for _, incident := range history {
			e := event{incident.Node, incident.Time.Unix()}
			if !incident.BlamesNode || incident.Node == "" || incident.Time.Time.Before(since) || seen[e] {
				continue
			}
			suspect := cmp.Or(byName[e.node], &SuspectNode{Name: e.node})
			if !blamed[e.node] {
				suspect.Jobs++
			}
			suspect.Incidents++
			suspect.LastTime = later(suspect.LastTime, incident.Time.Time)
			byName[e.node] = suspect
			seen[e] = true
			blamed[e.node] = true
		}
	}
	var suspects []SuspectNode
	for _, suspect := range byName {
		suspects = append(suspects, *suspect)
	}
	slices.SortFunc(suspects, func(a, b SuspectNode) int {
		return cmp.Or(b.Jobs-a.Jobs, b.Incidents-a.Incidents, cmp.Compare(a.Name, b.Name))
	})
	return suspects
}
