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
