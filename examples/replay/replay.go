package main

import (
	"errors"
	"math"
	"slices"
)

// restartSeconds is the time without progress after each start and each change of a job's GPUs.
const restartSeconds = 30

// A job is an arrival in the course of a replay. Times are in seconds.
type job struct {
	arrival
	// number is its place in the workload.
	number int
	// nodes has the node of each of its GPUs, in ascending order.
	nodes []int
	// done is the part of its work that it has done. It works from worksFrom on.
	done, worksFrom float64
	// waitsSince is when it last came to have no GPU.
	waitsSince float64
}

// rate is the part of its work that the job does in a second.
func (j *job) rate() float64 {
	return 1 / j.model.duration(len(j.nodes), len(slices.Compact(slices.Clone(j.nodes))))
}

// A scheduler says which GPUs each job has.
type scheduler interface {
	// place returns the nodes of each present job, and when it wants to be asked again if nothing
	// arrives or finishes. It may read a job's model only for its fewest and most GPUs.
	place(now float64, present []*job) (nodes [][]int, again float64)
}

// A tenancy is a time for which a job has had some GPUs.
type tenancy struct {
	job      *job
	nodes    []int
	from, to float64
}

// A result is one replay of one workload.
type result struct {
	completions          []float64
	longestWait          float64
	resizes, preemptions int
	tenancies            []tenancy
	// gpuSeconds is what the cluster had to give, from the first arrival to the last finish.
	gpuSeconds float64
}

func replay(arrivals []arrival, s scheduler, gpus int) (r result, err error) {
	var present []*job
	now, next := arrivals[0].time, 0
	for {
		for ; next < len(arrivals) && arrivals[next].time <= now; next++ {
			present = append(present, &job{arrival: arrivals[next], number: next, waitsSince: now})
		}
		if len(present) == 0 && next == len(arrivals) {
			r.gpuSeconds = float64(gpus) * (now - arrivals[0].time)
			return r, nil
		}
		placed, until := s.place(now, present)
		certain := math.Inf(1)
		if next < len(arrivals) {
			certain = arrivals[next].time
		}
		for i, j := range present {
			r.move(j, placed[i], now)
			if rate := j.rate(); rate > 0 {
				certain = min(certain, max(now, j.worksFrom)+(1-j.done)/rate)
			}
		}
		const year = 365 * 24 * 3600
		until = min(until, certain)
		if math.IsInf(until, 1) || (math.IsInf(certain, 1) && now-present[0].worksFrom > year) {
			return r, errors.New(present[0].name + " never finishes: it is given no GPUs")
		}
		present = r.advance(present, now, until)
		now = until
	}
}

// move gives a job other GPUs, if they are others.
func (r *result) move(j *job, nodes []int, now float64) {
	slices.Sort(nodes)
	switch {
	case slices.Equal(nodes, j.nodes):
		return
	case len(j.nodes) == 0:
		r.longestWait = max(r.longestWait, now-j.waitsSince)
	case len(nodes) == 0:
		r.preemptions++
		j.waitsSince = now
	default:
		r.resizes++
	}
	r.endTenancy(j, now)
	j.nodes = nodes
	j.worksFrom = now + restartSeconds
}

func (r *result) endTenancy(j *job, now float64) {
	if len(j.nodes) > 0 {
		r.tenancies = append(r.tenancies, tenancy{job: j, nodes: j.nodes, from: j.worksFrom - restartSeconds, to: now})
	}
}

// advance lets the jobs work from one time to another, and returns those that have not finished.
func (r *result) advance(present []*job, from, to float64) []*job {
	return slices.DeleteFunc(present, func(j *job) bool {
		j.done += j.rate() * max(to-max(from, j.worksFrom), 0)
		if j.done < 1-1e-9 {
			return false
		}
		r.completions = append(r.completions, to-j.time)
		r.endTenancy(j, to)
		return true
	})
}

// figures are over all the jobs of some replays.
type figures struct {
	mean, percentile99, longestWait float64
	// utilisation is the part of the GPUs' time in which a job was working on them.
	utilisation          float64
	resizes, preemptions int
}

func figuresOf(results []result) (f figures) {
	var completions []float64
	var working, available float64
	for _, r := range results {
		completions = append(completions, r.completions...)
		f.longestWait = max(f.longestWait, r.longestWait)
		f.resizes += r.resizes
		f.preemptions += r.preemptions
		available += r.gpuSeconds
		for _, t := range r.tenancies {
			working += float64(len(t.nodes)) * max(t.to-t.from-restartSeconds, 0)
		}
	}
	slices.Sort(completions)
	for _, seconds := range completions {
		f.mean += seconds / float64(len(completions))
	}
	f.percentile99 = completions[(99*len(completions)+99)/100-1]
	f.utilisation = working / available
	return f
}
