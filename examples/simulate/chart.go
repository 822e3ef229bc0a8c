package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/jobkit/jobkit/gang"
	"github.com/jobkit/jobkit/jobs"
)

const gpu corev1.ResourceName = "nvidia.com/gpu"

// A sample is the cluster at one tick.
type sample struct {
	cpus, gpus float64
	// active is each job's number of active children.
	active []float64
}

func (s *simulation) sample() sample {
	now := sample{active: make([]float64, len(s.players))}
	for i, p := range s.players {
		if p.run == nil || p.run.Deleted() {
			continue
		}
		for _, role := range p.job.Roles {
			active := float64(p.run.Status().ReplicaStatuses[role.Name].Active)
			cpus, gpus := requestsOf(p.job, role)
			now.cpus, now.gpus, now.active[i] = now.cpus+active*cpus, now.gpus+active*gpus, now.active[i]+active
		}
	}
	return now
}

// requestsOf is what one replica of a role holds, which is what a gang of one would need.
func requestsOf(job jobs.Job, role jobs.Role) (cpus, gpus float64) {
	needs := gang.Size(gang.Member{Pod: &role.Template.Spec, Count: max(role.PodsPerReplica, 1)}).MinResources
	cpus, gpus = needs.Cpu().AsApproximateFloat64(), needs.Name(gpu, "").AsApproximateFloat64()
	if job.ChildKind().Kind.Kind == "SharePod" {
		share, _ := strconv.ParseFloat(role.Template.Annotations["kubeshare/gpu_request"], 64) // 0 if it has none
		gpus += share
	}
	return cpus, gpus
}

// chart draws how much of the cluster is requested, and each job's size, over time.
func (s *simulation) chart() string {
	var cpus, gpus float64
	for _, node := range s.nodes {
		cpus += node.Status.Allocatable.Cpu().AsApproximateFloat64()
		gpus += node.Status.Allocatable.Name(gpu, "").AsApproximateFloat64()
	}
	width := len("GPU")
	for _, p := range s.players {
		width = max(width, len(p.job.Owner.Name))
	}
	var out strings.Builder
	for _, row := range []struct {
		name  string
		total float64
		used  func(sample) float64
	}{{"CPU", cpus, func(s sample) float64 { return s.cpus }}, {"GPU", gpus, func(s sample) float64 { return s.gpus }}} {
		if values := s.series(row.used); row.total > 0 {
			fmt.Fprintf(&out, "%-*s |%s| mean %.0f%% of %g\n", width, row.name, bars(values, row.total), 100*mean(values)/row.total, row.total)
		}
	}
	for i, p := range s.players {
		values := s.series(func(s sample) float64 { return s.active[i] })
		fmt.Fprintf(&out, "%-*s |%s| up to %s\n", width, p.job.Owner.Name, bars(values, slices.Max(values)), count(int(slices.Max(values)), "replica"))
	}
	fmt.Fprintf(&out, "%-*s  0s%*s\n", width, "", min(len(s.samples), columns)-2, time.Duration(len(s.samples)-1)*tick)
	return out.String()
}

func (s *simulation) series(of func(sample) float64) []float64 {
	values := make([]float64, len(s.samples))
	for i, sample := range s.samples {
		values[i] = of(sample)
	}
	return values
}

const columns = 60

func bars(values []float64, top float64) string {
	levels := []rune(" ▁▂▃▄▅▆▇█")
	line := make([]rune, min(len(values), columns))
	for i := range line {
		part := mean(values[i*len(values)/len(line) : (i+1)*len(values)/len(line)])
		line[i] = levels[min(int(math.Ceil(8*part/max(top, 1e-9))), 8)]
	}
	return string(line)
}

func mean(values []float64) float64 {
	var sum float64
	for _, value := range values {
		sum += value
	}
	return sum / float64(len(values))
}
