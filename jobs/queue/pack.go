package queue

import "slices"

// A demand is a number of replicas of one shape.
type demand struct {
	shape *shape
	count int32
}

// A packing has the spots that were taken for each of a list of demands.
type packing [][]spot

// pack takes room for all of the demands, on as few nodes as it can find, or takes none.
func (r *room) pack(demands []demand) (packing, bool) {
	for _, d := range demands {
		if !r.hasSlots(d) {
			return nil, false
		}
	}
	p := &packer{room: r, left: slices.Clone(demands), taken: make(packing, len(demands))}
	if p.greedy() {
		return p.taken, true
	}
	p.undo(demands)
	// Roles can be in each other's way, so try other arrangements before giving up.
	p.tries = searchTries
	if p.search(0, 0) {
		return p.taken, true
	}
	return nil, false
}

// fits reports whether pack would succeed.
func (r *room) fits(demands []demand) bool {
	taken, ok := r.pack(demands)
	r.unpack(demands, taken)
	return ok
}

func (r *room) unpack(demands []demand, taken packing) {
	for i, spots := range taken {
		for _, at := range spots {
			r.give(at, demands[i].shape)
		}
	}
}

// hasSlots reports whether a demand would fit if it were alone.
func (r *room) hasSlots(d demand) bool {
	if bound, known := r.bounds[d.shape]; known && bound < d.count {
		return false
	}
	var found int32
	for node := int32(0); found < d.count && int(node) < len(r.nodes); node++ {
		found += r.slots(node, d.shape, d.count-found)
	}
	if found < d.count {
		if r.bounds == nil {
			r.bounds = map[*shape]int32{}
		}
		r.bounds[d.shape] = found
	}
	return found >= d.count
}

type packer struct {
	*room
	left  []demand
	taken packing
	tries int
}

func (p *packer) put(i int, node int32) {
	at := p.spotOn(node, p.left[i].shape)
	p.take(at, p.left[i].shape)
	p.taken[i] = append(p.taken[i], at)
	p.left[i].count--
}

func (p *packer) undo(demands []demand) {
	p.unpack(demands, p.taken)
	copy(p.left, demands)
	clear(p.taken)
}

// greedy fills the node that takes the most replicas, again and again.
func (p *packer) greedy() bool {
	for slices.ContainsFunc(p.left, func(d demand) bool { return d.count > 0 }) {
		nodes := p.roomiest(p.left)
		if len(nodes) == 0 {
			return false
		}
		for _, node := range nodes {
			for i := range p.left {
				for p.left[i].count > 0 && p.slots(node, p.left[i].shape, 1) > 0 {
					p.put(i, node)
				}
			}
		}
	}
	return true
}

// roomiest returns the node that takes most of the demands, and of equals the
// fullest, which keeps whole nodes for large jobs. If the demands would fill several
// such nodes, it returns those.
func (r *room) roomiest(demands []demand) []int32 {
	var total int32
	for _, d := range demands {
		total += d.count
	}
	scarce, dims := r.scarcest(demands), len(r.resources)
	spare := func(node int32) int64 { return r.amounts[int(node)*dims+scarce] }
	scratch := make([]int64, dims)
	var best []int32
	var most int32
	for node := range int32(len(r.nodes)) {
		if most == total && spare(node) >= spare(best[0]) {
			continue
		}
		switch n := r.capacity(node, demands, scratch); {
		case n == 0 || n < most:
		case n > most || n == total:
			best, most = append(best[:0], node), n
		default:
			best = append(best, node)
		}
	}
	if len(best) > 1 {
		slices.SortStableFunc(best, func(a, b int32) int { return int(max(min(spare(a)-spare(b), 1), -1)) })
		best = best[:min(len(best), int(total/most))]
	}
	return best
}

// capacity is how many of the demands' replicas a node takes, in their order.
func (r *room) capacity(node int32, demands []demand, scratch []int64) int32 {
	free := r.row(node)
	var total int32
	for i, d := range demands {
		if d.count == 0 {
			continue
		}
		n := r.slotsIn(free, node, d.shape, d.count)
		if total += n; n > 0 && i < len(demands)-1 {
			for dim, amount := range d.shape.request {
				scratch[dim] = free[dim] - int64(n)*amount
			}
			free = scratch
		}
	}
	return total
}

// scarcest is the resource of which the demands need the largest part of a node.
func (r *room) scarcest(demands []demand) int {
	scarce, largest := podsDim, 0.0
	for dim := range r.resources {
		var need float64
		for _, d := range demands {
			need += float64(d.count) * float64(d.shape.request[dim])
			if dim == gpuDim {
				need += float64(d.count) * float64(d.shape.share.thousandths) / 1000
			}
		}
		if part := need / float64(max(r.largest[dim], 1)); part > largest {
			scarce, largest = dim, part
		}
	}
	return scarce
}

// searchTries bounds the nodes that a search looks at. Packing is NP-hard, so a
// large job that fits in just one way may be missed.
const searchTries = 50_000

// search places demand i and those after it by backtracking. Replicas of one demand
// are alike, so they go on ascending nodes, starting at from.
func (p *packer) search(i int, from int32) bool {
	if i == len(p.left) {
		return true
	}
	d := &p.left[i]
	if d.count == 0 {
		return p.search(i+1, 0)
	}
	for node := from; int(node) < len(p.nodes) && p.tries > 0; node++ {
		if p.tries--; p.slots(node, d.shape, 1) == 0 {
			continue
		}
		if p.put(i, node); p.search(i, node) {
			return true
		}
		last := len(p.taken[i]) - 1
		p.give(p.taken[i][last], d.shape)
		p.taken[i], d.count = p.taken[i][:last], d.count+1
	}
	return false
}
