package packing

import (
	"slices"
	"sort"
)

// Roomiest returns the node that takes most of the demands, and of equals the
// fullest, which keeps whole nodes for large jobs. If the demands would fill several
// such nodes, it returns those.
func (r *Room) Roomiest(demands []Demand) []int32 {
	var total, most int32
	for _, d := range demands {
		total += d.Count
	}
	scarce, scratch := r.scarcest(demands), make([]int64, len(r.resources))
	spare := func(node int32) int64 { return r.row(node)[scarce] }
	var best []int32
	// improves reports whether a node that takes n replicas belongs among the best.
	improves := func(n int32, free int64) bool {
		return n > most || (n > 0 && n == most && (len(best) < int(total/n) || free < spare(best[len(best)-1])))
	}
	for first := int32(0); int(first) < len(r.Nodes); first += blockSize {
		b := r.blockAt(first)
		if !improves(r.capacity(b.most, anyNode, demands, scratch), b.least[scarce]) {
			continue
		}
		for node := first; node < min(first+blockSize, int32(len(r.Nodes))); node++ {
			n := r.capacity(r.row(node), node, demands, scratch)
			if !improves(n, spare(node)) {
				continue
			}
			if n > most {
				best, most = best[:0], n
			}
			at := sort.Search(len(best), func(i int) bool { return spare(best[i]) > spare(node) })
			best = slices.Insert(best[:min(len(best), int(total/n)-1)], at, node)
		}
	}
	return best
}

// anyNode stands for a node that every demand may use, with a GPU for every share.
const anyNode = -1

// capacity is how many of the demands' replicas a node takes, in their order.
func (r *Room) capacity(free []int64, node int32, demands []Demand, scratch []int64) int32 {
	var total int32
	for i, d := range demands {
		var n int32
		if node == anyNode {
			n = d.Shape.within(free, d.Count)
		} else {
			n = r.slotsIn(free, node, d.Shape, d.Count)
		}
		if total += n; n > 0 && i < len(demands)-1 {
			for dim, amount := range d.Shape.Request {
				scratch[dim] = free[dim] - int64(n)*amount
			}
			free = scratch
		}
	}
	return total
}

const blockSize = 32

// A block has the least and the most that any of blockSize neighbouring nodes has
// free. A search passes over them together if a node with that most would not do.
type block struct {
	least, most []int64
	fresh       bool
}

func (r *Room) blockAt(first int32) *block {
	if r.blocks == nil {
		r.blocks = make([]block, len(r.Nodes)/blockSize+1)
	}
	b := &r.blocks[first/blockSize]
	if !b.fresh {
		*b = block{append(b.least[:0], r.row(first)...), append(b.most[:0], r.row(first)...), true}
		for node := first + 1; node < min(first+blockSize, int32(len(r.Nodes))); node++ {
			for dim, free := range r.row(node) {
				b.least[dim], b.most[dim] = min(b.least[dim], free), max(b.most[dim], free)
			}
		}
	}
	return b
}

// scarcest is the resource of which the demands need the largest part of a node.
func (r *Room) scarcest(demands []Demand) int {
	scarce, largest := podsDim, 0.0
	for dim := range r.resources {
		var need float64
		for _, d := range demands {
			need += float64(d.Count) * float64(d.Shape.Request[dim])
			if dim == gpuDim {
				need += float64(d.Count) * float64(d.Shape.Share.Thousandths) / 1000
			}
		}
		if part := need / float64(max(r.largest[dim], 1)); part > largest {
			scarce, largest = dim, part
		}
	}
	return scarce
}
