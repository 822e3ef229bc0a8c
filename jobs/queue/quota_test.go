package queue_test

import (
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/jobs/queue"
	"github.com/jobkit/jobkit/status"
)

func poorQuota(hard ...string) *corev1.ResourceQuota {
	return &corev1.ResourceQuota{ObjectMeta: metav1.ObjectMeta{Namespace: "poor", Name: "q"}, Spec: corev1.ResourceQuotaSpec{Hard: fixture.Resources(hard...)}}
}

func forClass(class string, quota *corev1.ResourceQuota) *corev1.ResourceQuota {
	scope := corev1.ScopedResourceSelectorRequirement{ScopeName: corev1.ResourceQuotaScopePriorityClass, Operator: corev1.ScopeSelectorOpIn, Values: []string{class}}
	quota.Spec.ScopeSelector = &corev1.ScopeSelector{MatchExpressions: []corev1.ScopedResourceSelectorRequirement{scope}}
	return quota
}

// afterAnHour returns how many workers each job has. They arrive a minute apart, on one node with 8 GPUs.
func afterAnHour(snapshot queue.Snapshot, policy queue.Policy, arrivals ...jobs.Job) []int32 {
	snapshot.Nodes = gpuNodes(8)
	for minute := range 60 {
		snapshot.Now = Epoch().Add(time.Duration(minute) * time.Minute)
		if minute < len(arrivals) {
			snapshot.Jobs = append(snapshot.Jobs, arrivals[minute])
		}
		settle(&snapshot, policy)
	}
	sizes := make([]int32, len(arrivals))
	for i, job := range snapshot.Jobs {
		sizes[i] = queue.Granted(job).Role("Worker").Size()
	}
	return sizes
}

func TestNoJobGetsRoomBeyondItsQuota(t *testing.T) {
	const gpus = "requests." + fixture.GPU
	used := poorQuota(gpus, "8")
	used.Status.Used = fixture.Resources(gpus, "2")
	shrinkable := []jobs.Job{training("other", 1, 8, 8), poor(rigid("j", 7))}
	for name, c := range map[string]struct {
		quota    *corev1.ResourceQuota
		arrivals []jobs.Job
		want     []int32
	}{
		"nobody shrinks for a job with too few GPUs":   {poorQuota(gpus, "6"), shrinkable, []int32{8, 0}},
		"nobody shrinks for a job with too few pods":   {poorQuota("pods", "7"), shrinkable, []int32{8, 0}},
		"nobody shrinks for a job with too little CPU": {poorQuota("limits.cpu", "29"), shrinkable, []int32{8, 0}},
		"what is used counts":                          {used, shrinkable, []int32{8, 0}},
		"a job that just fits gets in":                 {poorQuota(gpus, "7", "cpu", "30"), shrinkable, []int32{1, 7}},
		"a quota for another class does not count":     {forClass("high", poorQuota("pods", "0")), shrinkable, []int32{1, 7}},
		"a job with no quota holds up nobody":          {poorQuota("pods", "0"), []jobs.Job{rigid("a", 4), poor(rigid("j", 8)), rigid("b", 4)}, []int32{4, 0, 4}},
		"an elastic job grows to its quota":            {poorQuota(gpus, "3"), []jobs.Job{poor(training("j", 1, 8, 8))}, []int32{3}},
		"two jobs share a quota":                       {poorQuota(gpus, "5"), []jobs.Job{poor(rigid("j", 3)), poor(rigid("k", 3))}, []int32{3, 0}},
	} {
		for _, policy := range policies {
			t.Run(name+"/"+string(policy), func(t *testing.T) {
				if got := afterAnHour(queue.Snapshot{Quotas: []*corev1.ResourceQuota{c.quota}}, policy, c.arrivals...); !slices.Equal(got, c.want) {
					t.Errorf("the jobs have %v workers, want %v", got, c.want)
				}
			})
		}
	}
}

func TestAPolicysClassCountsOnlyIfPodsCouldHaveIt(t *testing.T) {
	victim := rigid("victim", 8)
	victim.Policy.SchedulingPolicy = &jobs.SchedulingPolicy{Preemptible: true, PriorityClass: "usual"}
	urgent := poor(rigid("urgent", 8))
	urgent.Policy.SchedulingPolicy = &jobs.SchedulingPolicy{PriorityClass: "high"}
	limited := func(pods string) queue.Snapshot {
		return queue.Snapshot{Quotas: []*corev1.ResourceQuota{forClass("high", poorQuota("pods", pods))}}
	}
	for name, c := range map[string]struct {
		snapshot queue.Snapshot
		want     []int32
	}{
		"a quota with room for the job":    {limited("9"), []int32{0, 8}},
		"a quota with room for some of it": {limited("8"), []int32{8, 0}},
		"a class that admission refuses":   {queue.Snapshot{RefusedClass: sets.New(urgent.Owner.UID)}, []int32{8, 0}},
		"pods that admission refuses":      {queue.Snapshot{Refused: sets.New(urgent.Owner.UID)}, []int32{8, 0}},
	} {
		t.Run(name, func(t *testing.T) {
			c.snapshot.Priorities = map[string]int32{"usual": 1, "high": 2}
			if got := afterAnHour(c.snapshot, queue.ShortestFirst, victim, urgent); !slices.Equal(got, c.want) {
				t.Errorf("the jobs have %v workers, want %v", got, c.want)
			}
		})
	}
}

func TestTheSimulatedQueueCountsAQuota(t *testing.T) {
	cluster := NewCluster(Options{Queue: &queue.Options{}, Nodes: gpuNodes(8)})
	do(t, cluster.Submit(rigid("other", 1)), Put(poorQuota("pods", "2")))
	run := cluster.Submit(poor(rigid("j", 4)))
	do(t, run, Wait(time.Minute), WantChildren())
	do(t, run, Delete("ResourceQuota", "q"), Start(), Want(status.Running))
}
