package queue

import (
	"slices"
	"strconv"
)

// A spot is a node, and the GPU on it for a replica that shares one.
type spot struct {
	node   int32
	device string
}

var nowhere = spot{node: -1}

// A room is what is free on every node.
type room struct {
	*layout
	// amounts has a row of the layout's resources for each node.
	amounts []int64
	// devices are the GPUs that are shared now. Each takes one of its node's GPUs.
	devices map[int32][]device
	// bounds has, for a shape that was found not to fit, how many of it do. Giving
	// room back for good must clear it.
	bounds map[*shape]int32
	blocks []block
	// closed has the nodes that take nothing more, or is nil for none.
	closed []bool
}

type device struct {
	name  string
	used  gpuShare
	users int
}

func (r *room) clone() *room {
	c := &room{layout: r.layout, amounts: slices.Clone(r.amounts), devices: make(map[int32][]device, len(r.devices)), closed: r.closed}
	for node, devices := range r.devices {
		c.devices[node] = slices.Clone(devices)
	}
	return c
}

func (r *room) row(node int32) []int64 {
	n := len(r.resources)
	return r.amounts[int(node)*n : int(node+1)*n]
}

// slots is how many more of a shape fit on a node, up to most.
func (r *room) slots(node int32, s *shape, most int32) int32 {
	return r.slotsIn(r.row(node), node, s, most)
}

// slotsIn takes the node's free amounts as an argument.
func (r *room) slotsIn(free []int64, node int32, s *shape, most int32) int32 {
	if !s.eligible[node] || (r.closed != nil && r.closed[node]) {
		return 0
	}
	n := s.within(free, most)
	if n == 0 || s.share.none() {
		return n
	}
	shares := max(free[gpuDim], 0) * s.share.fits(gpuShare{}, r.deviceMemory[node])
	for _, d := range r.devices[node] {
		shares += s.share.fits(d.used, r.deviceMemory[node])
	}
	return int32(min(int64(n), shares))
}

// within is how many of a shape's requests the free amounts cover, up to most.
func (s *shape) within(free []int64, most int32) int32 {
	n := int64(most)
	for dim, amount := range s.request {
		if amount*n > free[dim] && amount > 0 {
			if amount > free[dim] {
				return 0
			}
			n = free[dim] / amount
		}
	}
	return int32(n)
}

// holds reports whether a shape fits on the very device that a spot names.
func (r *room) holds(at spot, s *shape) bool {
	if at.node < 0 || r.slots(at.node, s, 1) == 0 || s.share.none() != (at.device == "") {
		return false
	}
	if i := r.findDevice(at); i >= 0 {
		return s.share.fits(r.devices[at.node][i].used, r.deviceMemory[at.node]) > 0
	}
	return s.share.none() || r.row(at.node)[gpuDim] > 0
}

func (r *room) findDevice(at spot) int {
	return slices.IndexFunc(r.devices[at.node], func(d device) bool { return d.name == at.device })
}

// spotOn picks the fullest GPU of a node that a shape fits, or else a new one.
func (r *room) spotOn(node int32, s *shape) spot {
	at := spot{node: node}
	if s.share.none() {
		return at
	}
	fullest := int64(-1)
	for _, d := range r.devices[node] {
		fuller := d.used.thousandths > fullest || (d.used.thousandths == fullest && d.name < at.device)
		if fuller && s.share.fits(d.used, r.deviceMemory[node]) > 0 {
			at.device, fullest = d.name, d.used.thousandths
		}
	}
	for n := 0; at.device == "" || (fullest < 0 && r.findDevice(at) >= 0); n++ {
		at.device = "gpu" + strconv.Itoa(n)
	}
	return at
}

func (r *room) take(at spot, s *shape) { r.change(at, s, 1) }

func (r *room) give(at spot, s *shape) { r.change(at, s, -1) }

func (r *room) change(at spot, s *shape, users int) {
	if r.blocks != nil {
		r.blocks[at.node/blockSize].fresh = false
	}
	free := r.row(at.node)
	for dim, amount := range s.request {
		free[dim] -= int64(users) * amount
	}
	if s.share.none() {
		return
	}
	i := r.findDevice(at)
	if i < 0 {
		i, r.devices[at.node] = len(r.devices[at.node]), append(r.devices[at.node], device{name: at.device})
		free[gpuDim]--
	}
	d := &r.devices[at.node][i]
	d.used.thousandths += int64(users) * s.share.thousandths
	d.used.memory += int64(users) * s.share.memory
	if d.users += users; d.users == 0 {
		r.devices[at.node] = slices.Delete(r.devices[at.node], i, i+1)
		free[gpuDim]++
	}
}
