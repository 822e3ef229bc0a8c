package main

import (
	"math"
	"slices"
)

// firstFit starts each job at the size that it asks for, in their order of arrival, on the first
// GPUs that are free. It passes over a job that does not fit, and never takes a GPU back.
type firstFit struct{ options }

func (f firstFit) place(_ float64, present []*job) (placed [][]int, again float64) {
	used := make([]int, f.nodes)
	free := f.nodes * f.gpusPerNode
	for _, j := range present {
		for _, node := range j.nodes {
			used[node]++
			free--
		}
	}
	for _, j := range present {
		nodes := slices.Clone(j.nodes)
		if len(nodes) == 0 && j.gpus <= free {
			for len(nodes) < j.gpus {
				node := slices.IndexFunc(used, func(n int) bool { return n < f.gpusPerNode })
				used[node]++
				nodes = append(nodes, node)
			}
			free -= j.gpus
		}
		placed = append(placed, nodes)
	}
	return placed, math.Inf(1)
}
