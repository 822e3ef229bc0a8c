package packing

import (
	"slices"
	"strconv"
)

// A Spot is a node, and the GPU on it for a replica that shares one.
type Spot struct {
	Node   int32
	Device string
}

// Nowhere is the spot of a pod that holds no room.
var Nowhere = Spot{Node: -1}

// A Room is what is free on every node.
type Room struct {
	*Layout
	// amounts has a row of the layout's resources for each node.
	amounts []int64
	// devices are the GPUs that are shared now. Each takes one of its node's GPUs.
	devices map[int32][]device
	// bounds has, for a shape that was found not to fit, how many of it do.
	bounds map[*Shape]int32
	blocks []block
	// closed has the nodes that take nothing more, or is nil for none.
	closed []bool
}

type device struct {
	name  string
	used  Share
	users int
}

// Clone returns a copy.
func (r *Room) Clone() *Room {
	c := &Room{Layout: r.Layout, amounts: slices.Clone(r.amounts), devices: make(map[int32][]device, len(r.devices)), closed: slices.Clone(r.closed)}
	for node, devices := range r.devices {
		c.devices[node] = slices.Clone(devices)
	}
	return c
}

func (r *Room) row(node int32) []int64 {
	n := len(r.resources)
	return r.amounts[int(node)*n : int(node+1)*n]
}

// Slots is how many more of a shape fit on a node, up to most.
func (r *Room) Slots(node int32, s *Shape, most int32) int32 {
	return r.slotsIn(r.row(node), node, s, most)
}

// slotsIn takes the node's free amounts as an argument.
func (r *Room) slotsIn(free []int64, node int32, s *Shape, most int32) int32 {
	if !s.Eligible[node] || (r.closed != nil && r.closed[node]) {
		return 0
	}
	n := s.within(free, most)
	if n == 0 || s.Share.None() {
		return n
	}
	shares := max(free[gpuDim], 0) * s.Share.fits(Share{}, r.deviceMemory[node])
	for _, d := range r.devices[node] {
		shares += s.Share.fits(d.used, r.deviceMemory[node])
	}
	return int32(min(int64(n), shares))
}

// within is how many of a shape's requests the free amounts cover, up to most.
func (s *Shape) within(free []int64, most int32) int32 {
	n := int64(most)
	for dim, amount := range s.Request {
		if amount*n > free[dim] && amount > 0 {
			if amount > free[dim] {
				return 0
			}
			n = free[dim] / amount
		}
	}
	return int32(n)
}

// Holds reports whether a shape fits on the very device that a spot names.
func (r *Room) Holds(at Spot, s *Shape) bool {
	if at.Node < 0 || r.Slots(at.Node, s, 1) == 0 || s.Share.None() != (at.Device == "") {
		return false
	}
	if i := r.findDevice(at); i >= 0 {
		return s.Share.fits(r.devices[at.Node][i].used, r.deviceMemory[at.Node]) > 0
	}
	return s.Share.None() || r.row(at.Node)[gpuDim] > 0
}

func (r *Room) findDevice(at Spot) int {
	return slices.IndexFunc(r.devices[at.Node], func(d device) bool { return d.name == at.Device })
}

// SpotOn picks the fullest GPU of a node that a shape fits, or else a new one.
func (r *Room) SpotOn(node int32, s *Shape) Spot {
	at := Spot{Node: node}
	if s.Share.None() {
		return at
	}
	fullest := int64(-1)
	for _, d := range r.devices[node] {
		fuller := d.used.Thousandths > fullest || (d.used.Thousandths == fullest && d.name < at.Device)
		if fuller && s.Share.fits(d.used, r.deviceMemory[node]) > 0 {
			at.Device, fullest = d.name, d.used.Thousandths
		}
	}
	for n := 0; at.Device == "" || (fullest < 0 && r.findDevice(at) >= 0); n++ {
		at.Device = "gpu" + strconv.Itoa(n)
	}
	return at
}

// Close lets nothing more onto a node.
func (r *Room) Close(node int32) {
	if r.closed == nil {
		r.closed = make([]bool, len(r.Nodes))
	}
	r.closed[node] = true
}

// Take uses up a shape's room at a spot, whether or not it fits.
func (r *Room) Take(at Spot, s *Shape) { r.change(at, s, 1) }

// Give is the inverse of Take.
func (r *Room) Give(at Spot, s *Shape) {
	r.change(at, s, -1)
	r.bounds = nil
}

func (r *Room) change(at Spot, s *Shape, users int) {
	if r.blocks != nil {
		r.blocks[at.Node/blockSize].fresh = false
	}
	free := r.row(at.Node)
	for dim, amount := range s.Request {
		free[dim] -= int64(users) * amount
	}
	if s.Share.None() {
		return
	}
	i := r.findDevice(at)
	if i < 0 {
		i, r.devices[at.Node] = len(r.devices[at.Node]), append(r.devices[at.Node], device{name: at.Device})
		free[gpuDim]--
	}
	d := &r.devices[at.Node][i]
	d.used.Thousandths += int64(users) * s.Share.Thousandths
	d.used.Memory += int64(users) * s.Share.Memory
	if d.users += users; d.users == 0 {
		r.devices[at.Node] = slices.Delete(r.devices[at.Node], i, i+1)
		free[gpuDim]++
	}
}
