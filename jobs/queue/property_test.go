package queue_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/jobs/queue"
	"github.com/jobkit/jobkit/status"
)

const gpuMemory = 1000

func drawNodes(t *rapid.T) []*corev1.Node {
	nodes := make([]*corev1.Node, rapid.IntRange(1, 3).Draw(t, "nodes"))
	for i := range nodes {
		nodes[i] = fixture.Node(fmt.Sprint("n", i), "cpu", fmt.Sprint(rapid.IntRange(2, 12).Draw(t, "cpus")), fixture.GPU, fmt.Sprint(rapid.IntRange(0, 3).Draw(t, "gpus")))
		nodes[i].Annotations = map[string]string{"kubeshare/gpu_info": fmt.Sprint("GPU-0:", gpuMemory)}
		nodes[i].Spec.Unschedulable = rapid.IntRange(0, 9).Draw(t, "cordoned") == 9
	}
	return nodes
}

func drawJob(t *rapid.T, name string) jobs.Job {
	least := rapid.Int32Range(1, 3).Draw(t, "least")
	replicas := least + rapid.Int32Range(0, 2).Draw(t, "more")
	job := training(name, least, replicas, replicas+rapid.Int32Range(0, 2).Draw(t, "most"))
	job.Policy.OnFailure = rapid.SampledFrom([]jobs.Action{jobs.RestartReplica, jobs.RestartJob}).Draw(t, "onFailure")
	job.Policy.SchedulingPolicy = &jobs.SchedulingPolicy{
		Preemptible:   rapid.Bool().Draw(t, "preemptible"),
		PriorityClass: rapid.SampledFrom([]string{"", "high"}).Draw(t, "priority"),
	}
	for _, role := range job.Roles {
		role.Template.Spec.Containers[0].Resources.Limits = fixture.Resources("cpu", fmt.Sprint(rapid.IntRange(1, 4).Draw(t, "cpu")))
	}
	switch workers := job.Roles[1].Template; rapid.IntRange(0, 2).Draw(t, "gpu") {
	case 1:
		workers.Spec.Containers[0].Resources.Limits[fixture.GPU] = fixture.Resources("n", "1")["n"]
	case 2:
		workers.Annotations = map[string]string{
			"kubeshare/gpu_request": rapid.SampledFrom([]string{"0.25", "0.5", "0.75"}).Draw(t, "share"),
			"kubeshare/gpu_mem":     rapid.SampledFrom([]string{"100", "600"}).Draw(t, "memory"),
		}
		return queue.AsSharePods(job)
	}
	return job
}

// A tally adds up what is put on nodes, by its own arithmetic.
type tally map[string]float64

func (used tally) add(role jobs.Role, node, device string) {
	limits := role.Main().Resources.Limits
	used[node+" cpu"] += limits.Cpu().AsApproximateFloat64()
	used[node+" gpu"] += limits.Name(fixture.GPU, "").AsApproximateFloat64()
	if share, err := strconv.ParseFloat(role.Template.Annotations["kubeshare/gpu_request"], 64); err == nil {
		if used[node+"/"+device+" share"] == 0 {
			used[node+" gpu"]++
		}
		memory, _ := strconv.ParseFloat(role.Template.Annotations["kubeshare/gpu_mem"], 64)
		used[node+"/"+device+" share"] += share
		used[node+"/"+device+" memory"] += memory / gpuMemory
	}
}

func (used tally) excess(nodes []*corev1.Node) string {
	room := tally{}
	for _, node := range nodes {
		if !node.Spec.Unschedulable {
			room[node.Name+" cpu"] = node.Status.Allocatable.Cpu().AsApproximateFloat64()
			room[node.Name+" gpu"] = node.Status.Allocatable.Name(fixture.GPU, "").AsApproximateFloat64()
		}
	}
	for what, amount := range used {
		if device := strings.Contains(what, "/"); (device && amount > 1) || (!device && amount > room[what]) {
			return what
		}
	}
	return ""
}

// couldFit tries every way of putting a job's minimum on an empty cluster.
func couldFit(job jobs.Job, nodes []*corev1.Node) bool {
	replicas := append([]jobs.Role{job.Roles[0]}, slices.Repeat(job.Roles[1:], int(job.Roles[1].Required()))...)
	var try func(used tally, left []jobs.Role) bool
	try = func(used tally, left []jobs.Role) bool {
		if excess := used.excess(nodes); excess != "" || len(left) == 0 {
			return excess == ""
		}
		for spot := range 3 * len(nodes) {
			next := maps.Clone(used)
			if next.add(left[0], nodes[spot/3].Name, fmt.Sprint(spot%3)); try(next, left[1:]) {
				return true
			}
		}
		return false
	}
	return try(tally{}, replicas)
}

// checkRoom holds the grants, and the children that are still alive without one, against the nodes.
func checkRoom(t *rapid.T, c *Cluster, nodes []*corev1.Node, runs []*Run) {
	used := tally{}
	for _, run := range runs {
		job, counted := run.Job(), map[string]bool{}
		for _, child := range run.Children() {
			if child.Active && child.Node != "" {
				used.add(job.Role(child.Role), child.Node, child.Object.GetAnnotations()["kubeshare/GPUID"])
				counted[child.Object.GetName()+child.Node] = true
			}
		}
		grant := job.Status.Grant
		if grant == nil || grant.AdmitTime == nil || job.Status.Finished() {
			continue
		}
		sizes := map[string]int32{}
		for _, p := range grant.Placements {
			for index := range p.Indexes.All() {
				if sizes[p.Role]++; p.Node != "" && !counted[job.ChildName(p.Role, index)+p.Node] {
					used.add(job.Role(p.Role), p.Node, p.Device)
				}
			}
		}
		for _, role := range job.Roles {
			if size := sizes[role.Name]; size < role.Required() || size > role.Span() {
				t.Fatalf("%s has %d of %s\n%s", job.Owner.Name, size, role.Name, c.Timeline())
			}
		}
	}
	if what := used.excess(nodes); what != "" {
		t.Fatalf("%s is overcommitted: %v\n%s", what, used, c.Timeline())
	}
}

func checkOrder(t *rapid.T, c *Cluster, nodes []*corev1.Node, runs []*Run, opts queue.Options) {
	// A little later and with one more job, so that there is something to decide.
	a := queue.Snapshot{Now: c.Now().Add(time.Minute), Nodes: nodes, Jobs: []jobs.Job{rigid("probe", 1)}}
	for _, run := range runs {
		a.Jobs = append(a.Jobs, run.Job())
		for _, child := range run.Children() {
			if pod, ok := child.Object.(*corev1.Pod); ok {
				a.Pods = append(a.Pods, pod)
			} else {
				a.SharePods = append(a.SharePods, child.Object.(*unstructured.Unstructured))
			}
		}
	}
	b := queue.Snapshot{
		Now: a.Now, Nodes: rapid.Permutation(a.Nodes).Draw(t, "nodes"), Jobs: shuffled(t, a.Jobs), Pods: shuffled(t, a.Pods), SharePods: shuffled(t, a.SharePods),
	}
	if diff := cmp.Diff(queue.Decide(a, opts), queue.Decide(b, opts)); diff != "" {
		t.Fatalf("the order of the inputs matters: %s", diff)
	}
}

func shuffled[T any](t *rapid.T, items []T) []T {
	items = slices.Clone(items)
	rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "order"), 0)).Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

func TestRandomClusters(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		nodes := drawNodes(t)
		opts := queue.Options{Policy: rapid.SampledFrom(policies).Draw(t, "policy"), StarveAfter: rapid.SampledFrom([]time.Duration{0, time.Minute}).Draw(t, "starveAfter")}
		c := NewCluster(Options{Queue: &opts, Nodes: nodes, Priorities: map[string]int32{"high": 100}})
		var runs []*Run
		take := func(run *Run, steps ...Step) {
			for _, step := range steps {
				if err := run.Do(step); err != nil {
					t.Fatal(err)
				}
				checkRoom(t, c, nodes, runs)
			}
		}
		for i := range rapid.IntRange(1, 20).Draw(t, "turns") {
			if len(runs) == 0 || (len(runs) < 6 && rapid.IntRange(0, 2).Draw(t, "arrives") == 0) {
				runs = append(runs, c.Submit(drawJob(t, fmt.Sprint("j", i))))
			}
			run := runs[rapid.IntRange(0, len(runs)-1).Draw(t, "job")]
			exit := func(code int32) Step {
				return func(run *Run) error { _ = Exit("worker-1", code)(run); return nil } // it may have no such child
			}
			steps := []Step{Wait(31 * time.Second), Wait(61 * time.Second), Start(), Linger(true), Linger(false), Finish(), Suspend(), Resume(), exit(0), exit(1)}
			take(run, steps[rapid.IntRange(0, len(steps)-1).Draw(t, "step")], Start())
		}
		checkOrder(t, c, nodes, runs, opts)

		for range len(runs) + 1 {
			for _, run := range runs {
				take(run, Linger(false), Resume(), Wait(time.Minute))
				// Starving jobs preempt each other in turn, so whichever has its turn must get to finish.
				for _, other := range runs {
					take(other, Finish())
				}
			}
		}
		for _, run := range runs {
			tooLarge := run.Status().Condition(status.Reconciling).Reason == queue.ReasonTooLarge
			if fits := couldFit(run.Job(), nodes); run.Status().Is(status.Succeeded) != fits || tooLarge == fits {
				t.Fatalf("%s could fit: %t\n%s", run.Job().Owner.Name, fits, c.Timeline())
			}
		}
	})
}
