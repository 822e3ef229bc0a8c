package policy

import "slices"

// Stack stands for where one rank of a hung job is.
type Stack struct {
	// Replica is a number of the caller's for the rank's replica. Rank is its global rank.
	Replica int
	Rank    int32
	// Digest is the same for ranks whose stacks are equal. It is empty for a rank that has written none.
	Digest string
	// Waits is set if the rank is in a call that waits for other ranks.
	Waits bool
}

// OddRanks returns the ranks of a hung job that differ from the rest, in order of rank. It returns none, and
// Unknown, if the stacks do not tell which are stuck and which only wait for those.
//
// The ranks that wait have the same stack, so those outside the largest group are the odd ones. If no group is
// the largest, as in a job of two, it is the ranks that do not wait, provided that some do.
// If it is the largest group that does not wait for the others, nobody is named. Ranks that
// wait in another collective than the rest are a Guess: they may have taken a wrong branch, or just be ahead.
func OddRanks(stacks []Stack) (odd []Stack, certainty Certainty) {
	usual, found := usualStack(stacks)
	waits := func(s Stack) bool { return s.Waits }
	if !found && !slices.ContainsFunc(stacks, waits) {
		return nil, Unknown
	}
	others := slices.DeleteFunc(slices.Clone(stacks), func(s Stack) bool { return found && s.Digest == usual.Digest })
	slices.SortFunc(others, func(a, b Stack) int { return int(a.Rank) - int(b.Rank) })
	stuck := slices.DeleteFunc(slices.Clone(others), waits)
	switch {
	case len(stuck) > 0 && (usual.Waits || !found):
		return stuck, Sure
	case len(stuck) > 0 && len(stuck) == len(others) && usual.Digest != "":
		// Under NCCL a rank waits wherever it next needs a result, which may be in the program's own code.
		return stuck, Guess
	case len(others) > 0 && usual.Waits:
		return others, Guess
	}
	return nil, Unknown
}

// usualStack returns the stack that several ranks have, and more than have any other.
func usualStack(stacks []Stack) (usual Stack, found bool) {
	counts := map[string]int{}
	most := 1
	for _, stack := range stacks {
		counts[stack.Digest]++
		if count := counts[stack.Digest]; count >= most {
			found = count > most
			most = count
			usual = stack
		}
	}
	if !found {
		return Stack{}, false
	}
	return usual, true
}
