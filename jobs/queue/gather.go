package queue

import "slices"

// isScattered reports whether a role that would fit one node is on several. It may be much slower so.
func (c *capacity) isScattered(r *role) bool {
	const rounding = 1e-6
	elsewhere := func(m member) bool { return m.Node != r.members[0].Node }
	return float64(r.size())*c.WeightOf(r.shape) <= 1+rounding && slices.ContainsFunc(r.members, elsewhere)
}

// gather moves a scattered elastic role to the node of its first member, if there is room and the job has long
// enough to go.
func (p *shortestFirst) gather(e *entry, r *role) {
	// The gain is not known, so the least that is worth a resize is assumed.
	saved := e.left / e.speedAt((*role).size) * (1 - 1/leastSpeedUp)
	if !p.isScattered(r) || saved < payback*p.opts.ResizeCost.Seconds() {
		return
	}
	home := r.members[0].Node
	strays := slices.DeleteFunc(slices.Clone(r.members), func(m member) bool { return m.Node == home })
	count := int32(len(strays))
	if home < 0 || slices.ContainsFunc(strays, func(m member) bool { return e.protected(r, m.index) }) || p.free.Slots(home, r.shape, count) < count {
		return
	}
	for _, m := range strays {
		p.release(e, r, m)
		at := p.free.SpotOn(home, r.shape)
		p.free.Take(at, r.shape)
		p.soon.Take(at, r.shape)
		r.add(member{index: m.index, Spot: at, charged: r.shape})
	}
	e.gained = true
}
