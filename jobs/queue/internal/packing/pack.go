package packing

import "slices"

// A Demand is a number of replicas of one shape.
type Demand struct {
	Shape *Shape
	Count int32
}

// A Packing has the spots that were taken for each of a list of demands.
type Packing [][]Spot

// Pack takes room for all of the demands, on as few nodes as it can find, or takes none.
func (r *Room) Pack(demands []Demand) (Packing, bool) {
	for _, d := range demands {
		if !r.HasSlots(d) {
			return nil, false
		}
	}
	p := &packer{Room: r, left: slices.Clone(demands), taken: make(Packing, len(demands))}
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

// Fits reports whether pack would succeed.
func (r *Room) Fits(demands []Demand) bool {
	taken, ok := r.Pack(demands)
	r.unpack(demands, taken)
	return ok
}

func (r *Room) unpack(demands []Demand, taken Packing) {
	for i, spots := range taken {
		for _, at := range spots {
			r.change(at, demands[i].Shape, -1) // the room is then as it was, so its bounds hold
		}
	}
}

// HasSlots reports whether a demand would fit if it were alone.
func (r *Room) HasSlots(d Demand) bool {
	if bound, known := r.bounds[d.Shape]; known && bound < d.Count {
		return false
	}
	var found int32
	for node := int32(0); found < d.Count && int(node) < len(r.Nodes); node++ {
		found += r.Slots(node, d.Shape, d.Count-found)
	}
	if found < d.Count {
		if r.bounds == nil {
			r.bounds = map[*Shape]int32{}
		}
		r.bounds[d.Shape] = found
	}
	return found >= d.Count
}

type packer struct {
	*Room
	left  []Demand
	taken Packing
	tries int
}

func (p *packer) put(i int, node int32) {
	at := p.SpotOn(node, p.left[i].Shape)
	p.Take(at, p.left[i].Shape)
	p.taken[i] = append(p.taken[i], at)
	p.left[i].Count--
}

func (p *packer) undo(demands []Demand) {
	p.unpack(demands, p.taken)
	copy(p.left, demands)
	clear(p.taken)
}

// greedy fills the node that takes the most replicas, again and again.
func (p *packer) greedy() bool {
	for slices.ContainsFunc(p.left, func(d Demand) bool { return d.Count > 0 }) {
		nodes := p.Roomiest(p.left)
		if len(nodes) == 0 {
			return false
		}
		for _, node := range nodes {
			for i := range p.left {
				for p.left[i].Count > 0 && p.Slots(node, p.left[i].Shape, 1) > 0 {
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
	if d.Count == 0 {
		return p.search(i+1, 0)
	}
	for node := from; int(node) < len(p.Nodes) && p.tries > 0; node++ {
		if p.tries--; p.Slots(node, d.Shape, 1) == 0 {
			continue
		}
		if p.put(i, node); p.search(i, node) {
			return true
		}
		last := len(p.taken[i]) - 1
		p.change(p.taken[i][last], d.Shape, -1)
		p.taken[i], d.Count = p.taken[i][:last], d.Count+1
	}
	return false
}
