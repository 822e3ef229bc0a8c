package queue

import (
	"slices"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/queue/internal/packing"
)

// serveUrgent keeps room for each urgent pod, and has jobs shrink if there is none.
func (c *cluster) serveUrgent() (updates []jobs.Update) {
	var unplaced [][]packing.Demand
	for _, t := range c.urgent {
		demands := []packing.Demand{{Shape: c.ShapeOf(&t.pod.Spec, t.share), Count: 1}}
		if taken, ok := c.free.Pack(demands); ok {
			c.soon.Take(taken[0][0], demands[0].Shape)
			if t.sharePod != nil {
				updates = append(updates, jobs.Update{Old: t.sharePod, New: placed(t.sharePod, c.NodeName(taken[0][0].Node), taken[0][0].Device)})
			}
		} else if c.empty.Fits(demands) {
			c.makeRoom(demands)
			unplaced = append(unplaced, demands)
		}
	}
	for _, demands := range unplaced {
		c.closeNodes(demands, "an urgent pod")
	}
	return updates
}

// keepFor keeps the room that some demands will get, once its pods have gone, from the jobs that come after.
func (c *capacity) keepFor(e *entry, demands []packing.Demand, taken packing.Packing) {
	for i, spots := range taken {
		for _, at := range spots {
			c.free.Take(at, demands[i].Shape)
		}
	}
	c.useQuota(e, demands)
	c.freesRoom = true
}

// closeNodes lets nothing more onto the nodes that could serve what some demands lack. Other pools stay open.
func (c *capacity) closeNodes(demands []packing.Demand, blocker string) {
	lacking := slices.DeleteFunc(slices.Clone(demands), c.free.HasSlots)
	if len(lacking) == 0 {
		lacking = demands
	}
	if c.closedFor == nil {
		c.closedFor = map[int32]string{}
	}
	for node := range int32(len(c.Nodes)) {
		serves := func(d packing.Demand) bool { return d.Count > 0 && c.empty.Slots(node, d.Shape, 1) > 0 }
		if c.closedFor[node] == "" && slices.ContainsFunc(lacking, serves) {
			c.free.Close(node)
			c.soon.Close(node)
			c.open = nil
			c.closedFor[node] = blocker
		}
	}
}

// blockerOf says what the nodes are kept for without which some demands could never fit, or is empty.
func (c *capacity) blockerOf(demands []packing.Demand) string {
	if len(c.closedFor) == 0 {
		return ""
	}
	if c.open == nil {
		c.open = c.empty.Clone()
		for node := range c.closedFor {
			c.open.Close(node)
		}
	}
	if c.open.Fits(demands) {
		return ""
	}
	for node := range int32(len(c.Nodes)) {
		if c.closedFor[node] != "" && slices.ContainsFunc(demands, func(d packing.Demand) bool { return d.Count > 0 && d.Shape.Eligible[node] }) {
			return c.closedFor[node]
		}
	}
	return ""
}
