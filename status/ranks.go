package status

// Ranks says which index has which rank, in a role with spares. A nil one gives each index its own number as its rank.
type Ranks struct {
	// World is the number of ranks.
	World int32 `json:"world"`
	// Moved lists the ranks that another index has than the one of their own number, in order of rank.
	// +listType=atomic
	Moved []MovedRank `json:"moved,omitempty"`
	// Spares are the indexes that have no rank. ReadySpares have started, and could take one at once.
	Spares      Indexes `json:"spares,omitempty"`
	ReadySpares Indexes `json:"readySpares,omitempty"`
}

// MovedRank is a rank that a spare has taken.
type MovedRank struct {
	// Rank is the rank.
	Rank int32 `json:"rank"`
	// Index is that of the replica which has it.
	Index int32 `json:"index"`
}

// IndexOf returns the index that has a rank.
func (r *Ranks) IndexOf(rank int32) int32 {
	if r == nil {
		return rank
	}
	for _, moved := range r.Moved {
		if moved.Rank == rank {
			return moved.Index
		}
	}
	return rank
}

// RankOf returns an index's rank. It returns false for a spare.
func (r *Ranks) RankOf(index int32) (rank int32, has bool) {
	if r == nil {
		return index, true
	}
	has = index < r.World
	for _, moved := range r.Moved {
		if moved.Index == index {
			return moved.Rank, true
		}
		has = has && moved.Rank != index
	}
	return index, has
}
