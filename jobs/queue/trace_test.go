package queue_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/jobkit/jobkit/internal/fixture"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/jobs/queue"
	"github.com/jobkit/jobkit/status"
)

// The workload model. docs/queue.md describes it, and changing it voids the figures there.
const (
	traceNodes, gpusPerNode, cpusPerNode = 8, 4, 32
	traceJobs, traceSeeds                = 60, 20
	shortest, longest                    = 120.0, 1800.0 // seconds at the requested size, all on one node
	farWorker                            = 0.8           // the worth of a worker away from its parameter server
	scaling                              = 0.9           // speed is the workers' worth to this power
	termination                          = 10            // seconds that a pod holds its room after it is deleted
)

var traceSizes = []int32{1, 2, 4, 8}

// A traced is a job in a trace. Times are in seconds.
type traced struct {
	job                        jobs.Job
	arrives, started, finished int
	work                       float64
	// server and workers are the nodes of the pods that have been placed.
	server  string
	workers []string
}

func (j *traced) requested() int { return int(j.job.Roles[1].Replicas) }

// trace has Poisson arrivals that ask for the given share of the GPUs.
func trace(seed uint64, load float64) []*traced {
	random := rand.New(rand.NewPCG(seed, 0))
	const meanSize = (1 + 2 + 4 + 8) / 4.0
	gap := meanSize * (longest - shortest) / math.Log(longest/shortest) / (load * traceNodes * gpusPerNode)
	all, at := make([]*traced, traceJobs), 0.0
	for i := range all {
		n := traceSizes[random.IntN(len(traceSizes))]
		seconds := shortest * math.Pow(longest/shortest, random.Float64())
		all[i] = &traced{job: training(fmt.Sprintf("j%02d", i), (n+1)/2, n, 2*n), arrives: int(at), started: -1, work: seconds * math.Pow(float64(n), scaling)}
		at += gap * random.ExpFloat64()
	}
	return all
}

// A policy places the pods of the jobs that are present, and says which may work.
type policy interface {
	place(now int, present []*traced, changed bool)
	works(j *traced) bool
	release(now int, j *traced)
}

type figures struct{ utilisation, elapsed, wait float64 }

func replay(all []*traced, p policy) (f figures) {
	var present []*traced
	var busy, now, done int
	for changed := false; done < len(all); now++ {
		for _, j := range all {
			if j.arrives == now {
				present, changed = append(present, j), true
			}
		}
		p.place(now, present, changed)
		changed = false
		present = slices.DeleteFunc(present, func(j *traced) bool {
			if !p.works(j) {
				return false
			}
			if j.started < 0 {
				j.started, f.wait = now, max(f.wait, float64(now-j.arrives))
			}
			worth := 0.0
			for _, node := range j.workers {
				worth += map[bool]float64{true: 1, false: farWorker}[node == j.server]
			}
			if busy, j.work = busy+len(j.workers), j.work-math.Pow(worth, scaling); j.work > 0 {
				return false
			}
			f.elapsed += float64(now+1-j.arrives) / float64(len(all))
			p.release(now+1, j)
			done, changed = done+1, true
			return true
		})
	}
	f.utilisation = 100 * float64(busy) / float64(now*traceNodes*gpusPerNode)
	return f
}

// firstFit puts each pod, in order of creation, on the first node with room. If whole
// is set, it places a job only if all of it fits, and lets none overtake.
type firstFit struct {
	whole      bool
	cpus, gpus [traceNodes]int
	leaving    []*traced
}

func (p *firstFit) change(node string, cpus, gpus int) {
	p.cpus[node[0]-'a'] += cpus
	p.gpus[node[0]-'a'] += gpus
}

func (p *firstFit) take(cpus, gpus int) string {
	for i := range traceNodes {
		if node := string(rune('a' + i)); p.cpus[i]+cpus <= cpusPerNode && p.gpus[i]+gpus <= gpusPerNode {
			p.change(node, cpus, gpus)
			return node
		}
	}
	return ""
}

func (p *firstFit) free(j *traced) {
	if j.server != "" {
		p.change(j.server, -2, 0)
	}
	for _, node := range j.workers {
		p.change(node, -4, -1)
	}
	j.server, j.workers = "", nil
}

func (p *firstFit) place(now int, present []*traced, _ bool) {
	for len(p.leaving) > 0 && now >= p.leaving[0].finished+termination {
		p.free(p.leaving[0])
		p.leaving = p.leaving[1:]
	}
	for _, j := range present {
		if j.server == "" {
			j.server = p.take(2, 0)
		}
		for len(j.workers) < j.requested() {
			node := p.take(4, 1)
			if node == "" {
				break
			}
			j.workers = append(j.workers, node)
		}
		if p.whole && !p.works(j) {
			p.free(j)
			return
		}
	}
}

func (p *firstFit) works(j *traced) bool { return j.server != "" && len(j.workers) == j.requested() }

func (p *firstFit) release(now int, j *traced) { j.finished, p.leaving = now, append(p.leaving, j) }

// queued is this package, with its default settings.
type queued struct {
	nodes   []*corev1.Node
	pods    map[string]*corev1.Pod
	past    []jobs.Job
	wakesAt time.Time
}

func at(now int) time.Time { return jobstest.Epoch().Add(time.Duration(now) * time.Second) }

func (p *queued) place(now int, present []*traced, changed bool) {
	for name, pod := range p.pods {
		if pod.DeletionTimestamp != nil && !pod.DeletionTimestamp.After(at(now)) {
			delete(p.pods, name)
			changed = true
		}
	}
	if !changed && !p.wakesAt.Equal(at(now)) {
		return
	}
	snapshot := queue.Snapshot{Now: at(now), Nodes: p.nodes, Jobs: slices.Clone(p.past), Pods: slices.Collect(maps.Values(p.pods))}
	for _, j := range present {
		snapshot.Jobs = append(snapshot.Jobs, j.job)
	}
	plan := queue.Decide(snapshot, queue.Options{})
	p.wakesAt = at(now).Add(plan.RequeueAfter)
	for _, decision := range plan.Decisions {
		if i := slices.IndexFunc(present, func(j *traced) bool { return j.job.Owner == decision.Owner }); i >= 0 {
			present[i].job.Status.Grant = decision.Grant
			p.follow(now, present[i], grantedPods(present[i].job))
		}
	}
}

// follow plays the job's controller: it deletes the pods that are not wanted, and makes the rest.
func (p *queued) follow(now int, j *traced, wanted []*corev1.Pod) {
	for name, pod := range p.pods {
		if j.job.Owner.Controls(pod) && pod.DeletionTimestamp == nil && !slices.ContainsFunc(wanted, func(w *corev1.Pod) bool { return w.Name == name }) {
			pod.DeletionTimestamp = &metav1.Time{Time: at(now + termination)}
		}
	}
	j.server, j.workers = "", nil
	for i, pod := range wanted {
		if p.pods[pod.Name] == nil {
			p.pods[pod.Name] = pod
		}
		if i == 0 {
			j.server = pod.Spec.NodeName
		} else if p.pods[pod.Name].DeletionTimestamp == nil {
			j.workers = append(j.workers, pod.Spec.NodeName)
		}
	}
}

func (p *queued) works(j *traced) bool { return len(j.workers) > 0 }

func (p *queued) release(now int, j *traced) {
	p.follow(now, j, nil)
	j.job.Status = j.job.Status.Enter(status.Succeeded, "Done", "", at(now))
	p.past = append(p.past, j.job)
}

// BenchmarkTraces reports means over the seeds: the share of GPU time spent working,
// a job's time from arrival to finish, and a trace's longest wait to start.
func BenchmarkTraces(b *testing.B) {
	var nodes []*corev1.Node
	for i := range traceNodes {
		nodes = append(nodes, fixture.Node(string(rune('a'+i)), "cpu", fmt.Sprint(cpusPerNode), fixture.GPU, fmt.Sprint(gpusPerNode)))
	}
	for _, load := range []float64{0.7, 1.2} {
		for _, c := range []struct {
			name string
			new  func() policy
		}{
			{"first-fit", func() policy { return &firstFit{} }},
			{"whole-job-fifo", func() policy { return &firstFit{whole: true} }},
			{"queue", func() policy { return &queued{nodes: nodes, pods: map[string]*corev1.Pod{}} }},
		} {
			b.Run(fmt.Sprint("load=", load, "/", c.name), func(b *testing.B) {
				var mean figures
				for b.Loop() {
					mean = figures{}
					for seed := range uint64(traceSeeds) {
						f := replay(trace(seed, load), c.new())
						mean = figures{mean.utilisation + f.utilisation/traceSeeds, mean.elapsed + f.elapsed/traceSeeds, mean.wait + f.wait/traceSeeds}
					}
				}
				b.ReportMetric(mean.utilisation, "%utilised")
				b.ReportMetric(mean.elapsed, "s-elapsed")
				b.ReportMetric(mean.wait, "s-longest-wait")
			})
		}
	}
}
