package queue

import (
	"slices"
	"time"

	"github.com/jobkit/jobkit/jobs/queue/internal/packing"
)

// grow shares idle room among the running jobs, once the cluster has been calm.
// The role with the fewest members always gets the next replica.
func (f *firstCome) grow() {
	type grower struct {
		*entry
		role *role
	}
	var growers []grower
	var lastChange time.Time
	for _, e := range f.entries {
		if e.released || e.gained {
			lastChange = f.stamp.Time
		} else if at := e.next.ChangeTime; at != nil && at.After(lastChange) {
			lastChange = at.Time
		}
		// The pods of a finished job go one by one. Growing at the first would put off
		// the use of the rest for a whole period.
		if at := e.job.Status.CompletionTime; e.leaving && at != nil && at.After(lastChange) {
			lastChange = at.Time
		}
		for i := range e.roles {
			if r := &e.roles[i]; e.phase == running && r.isElastic() && r.size() < r.most && !e.short && !f.isSetBack(e) {
				growers = append(growers, grower{e, r})
			}
		}
	}
	if len(growers) == 0 {
		return
	}
	if calm := lastChange.Add(f.opts.GrowAfter); f.now.Before(calm) {
		f.wakeAt(calm)
		return
	}

	for len(growers) > 0 {
		level := len(slices.MinFunc(growers, func(a, b grower) int { return len(a.role.members) - len(b.role.members) }).role.members)
		growers = slices.DeleteFunc(growers, func(g grower) bool {
			size := int32(len(g.role.members))
			return int(size) == level && (size == g.role.most || !f.addOne(g.entry, g.role, g.role.most-size))
		})
	}
}

// addOne gives a role one more member, of the wanted number that it would like. It
// goes beside the job's parameter server or leader if it can, else beside another
// replica, else to the node with room for most of those wanted.
func (c *capacity) addOne(e *entry, r *role, wanted int32) bool {
	index := e.vacancies(r, 1)[0]
	if !r.needsRoom(index) {
		r.add(member{index: index, Spot: packing.Nowhere})
		return true
	}
	one := e.more(r, 1)
	if !c.free.HasSlots(packing.Demand{Shape: r.shape, Count: 1}) || c.pastQuota(e, one) != "" {
		return false
	}
	c.useQuota(e, one)
	nodes := e.anchors()
	for _, m := range e.members() {
		if m.Node >= 0 {
			nodes = append(nodes, m.Node)
		}
	}
	i := slices.IndexFunc(nodes, func(node int32) bool { return c.free.Slots(node, r.shape, 1) > 0 })
	if i < 0 {
		i, nodes = 0, c.free.Roomiest([]packing.Demand{{Shape: r.shape, Count: wanted}})
	}
	at := c.free.SpotOn(nodes[i], r.shape)
	c.free.Take(at, r.shape)
	c.soon.Take(at, r.shape)
	r.add(member{index: index, Spot: at, charged: r.shape})
	e.gained = true
	return true
}
