package policy

import (
	"cmp"
	"slices"
	"time"

	"github.com/jobkit/jobkit/internal/protocol"
	"github.com/jobkit/jobkit/jobs/pods"
)

// Certainty says how well an incident's replica is known to be the first cause.
type Certainty uint8

const (
	// Sure is a cause that there is evidence for, or that has no rival.
	Sure Certainty = iota
	// Guess is the likeliest of several, by their exits alone.
	Guess
	// Unknown is a replica that has only shown the failure. The cause is elsewhere, or in no single replica.
	Unknown
)

// String returns the constant's name.
func (c Certainty) String() string { return [...]string{"Sure", "Guess", "Unknown"}[min(c, Unknown)] }

// exitDoubt is how much later than its peers a rank may exit that has failed before them.
const exitDoubt = 5 * time.Second

// Blame returns the incidents with the likeliest first cause first, and each with its Certainty.
//
// They are ordered by when each began, and one whose time is not known comes after those. A crash that has
// only lost a peer comes last. If nothing is known of a crash but the code 1 or 134, which the loss of a peer
// gives too, it counts as five seconds later than other failures. So a rank that exits with 42 comes before a peer that exits
// with 1 a second earlier.
//
// A disruption keeps its place in time here. [RootCauses] lets it explain even an earlier crash.
func Blame(incidents []Incident) []Incident {
	incidents = slices.Clone(incidents)
	slices.SortStableFunc(incidents, earlierFirst)
	reorderFailures(incidents)
	rivals := 0
	for i := range incidents {
		if result := &incidents[i].Result; IsCrash(*result) && result.Symptom != pods.LostPeer {
			rivals++
		}
	}
	for i := range incidents {
		incident := &incidents[i]
		switch result := incident.Result; {
		case result.Symptom == pods.LostPeer && IsCrash(result):
			incident.Certainty = Unknown
		case IsCrash(result) && result.Symptom == "" && rivals > 1:
			incident.Certainty = max(incident.Certainty, Guess)
		}
	}
	return incidents
}

// mayFollow reports whether a result could be no more than the loss of a peer.
func mayFollow(result pods.Result) bool {
	if !IsCrash(result) {
		return false
	}
	return result.Symptom == pods.LostPeer || (result.Symptom == "" && protocol.IsCommonCode(result.Exits[0].Code))
}

func (i *Incident) lostPeer() bool { return i.Result.Symptom == pods.LostPeer && IsCrash(i.Result) }

// reorderFailures puts the failures in their likeliest order, and leaves each disruption in its place.
func reorderFailures(incidents []Incident) {
	failures := slices.DeleteFunc(slices.Clone(incidents), func(i Incident) bool { return i.isDisruption() })
	began := func(i Incident) time.Time {
		if mayFollow(i.Result) {
			return i.Result.Time.Add(exitDoubt)
		}
		return i.Result.Time
	}
	slices.SortStableFunc(failures, func(a, b Incident) int { return cmp.Or(a.tier()-b.tier(), began(a).Compare(began(b))) })
	for i := range incidents {
		if !incidents[i].isDisruption() {
			incidents[i] = failures[0]
			failures = failures[1:]
		}
	}
}

func earlierFirst(a, b Incident) int {
	return cmp.Or(a.tier()-b.tier(), a.Result.Time.Compare(b.Result.Time))
}

// tier is higher for an incident that comes later whatever its time.
func (i *Incident) tier() int {
	switch {
	case i.lostPeer():
		return 2
	case i.Result.Time.IsZero():
		return 1
	}
	return 0
}
