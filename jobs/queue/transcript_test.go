package queue_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	diff "github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/jobs/queue"
	"github.com/jobkit/jobkit/status"
)

var update = flag.Bool("update", false, "rewrite the transcripts in testdata")

// A day is a seeded cluster in which jobs come and go, with their controllers and the scheduler played.
type day struct {
	random   *rand.Rand
	opts     queue.Options
	snapshot queue.Snapshot
	// others are the pods of no job, and pods are the jobs' by name and node.
	others []*corev1.Pod
	pods   map[string]*corev1.Pod
	// left is the work that each job has to do, in pod-seconds, and refusedOn the node that will not take its pods.
	left, done map[string]float64
	refusedOn  map[string]string
	log        strings.Builder
}

func (d *day) chance(in int) bool { return d.random.IntN(in) == 0 }

func newDay(seed uint64, policy queue.Policy) *day {
	d := &day{random: rand.New(rand.NewPCG(seed, 0)), pods: map[string]*corev1.Pod{}, left: map[string]float64{}, done: map[string]float64{}, refusedOn: map[string]string{}}
	d.opts = queue.Options{Policy: policy, StarveAfter: [...]time.Duration{0, 20 * time.Minute}[seed%2]}
	d.snapshot = queue.Snapshot{Now: Epoch(), Priorities: map[string]int32{"high": 10}}
	for i := range [...]int{3, 4, 36}[seed%3] {
		gpus := [...]string{"2", "4", "4"}[d.random.IntN(3)]
		if i >= 2 && i < 34 && seed%3 == 2 {
			gpus = "0" // so that the useful nodes are far apart in a large cluster
		}
		node := fixture.Node(fmt.Sprintf("n%02d", i), "cpu", "16", fixture.GPU, gpus)
		d.snapshot.Nodes = append(d.snapshot.Nodes, node)
		daemon := foreignPod(node.Name, "cpu", "2")
		daemon.OwnerReferences = []metav1.OwnerReference{{Kind: "DaemonSet", Controller: ptr.To(true)}}
		d.others = append(d.others, daemon)
	}
	return d
}

func foreignPod(node string, limits ...string) *corev1.Pod {
	resources := corev1.ResourceRequirements{Limits: fixture.Resources(limits...)}
	return &corev1.Pod{Spec: corev1.PodSpec{NodeName: node, Containers: []corev1.Container{{Resources: resources}}}}
}

func (d *day) arrive(name string) {
	least := 1 + d.random.Int32N(3)
	if d.chance(6) {
		least += 4
	}
	replicas := least + d.random.Int32N(3)
	job := training(name, least, replicas, replicas+d.random.Int32N(5))
	if d.chance(3) {
		job = rigid(name, least)
	}
	for _, role := range job.Roles {
		role.Template.Spec.Containers[0].Resources.Limits[corev1.ResourceCPU] = *resource.NewQuantity(1+d.random.Int64N(5), resource.DecimalSI)
	}
	job.Policy.SchedulingPolicy = &jobs.SchedulingPolicy{Preemptible: d.chance(2)}
	switch d.random.IntN(10) {
	case 0:
		job.Policy.SchedulingPolicy.PriorityClass = "high"
	case 1:
		job.Roles[1].Template.Spec.PriorityClassName = "high"
	case 2:
		job.Policy.ActiveDeadlineSeconds = ptr.To(int64(600 + d.random.IntN(7200)))
	case 3:
		job.Policy.SuccessRules = []jobs.SuccessRule{{Roles: []string{"Worker"}, Index: ptr.To(replicas - 1)}}
	case 4:
		job.Policy.AvoidNodes = &jobs.NodePolicy{}
		job.Status.BadNodes = []status.BadNode{{Name: "n00", Incidents: 2, LastTime: metav1.NewTime(d.snapshot.Now)}}
	case 5:
		d.refusedOn[name] = d.snapshot.Nodes[d.random.IntN(2)].Name
	}
	if d.chance(2) {
		job.Policy.ProgressPattern = "step"
	}
	job.Status.ObservedGeneration = job.Owner.Generation
	job.Status.ReplicaStatuses = map[string]status.Replicas{"PS": {Started: true}, "Worker": {Started: true}}
	d.left[name] = float64(replicas) * 120 * math.Exp(4*d.random.Float64())
	d.snapshot.Jobs = append(d.snapshot.Jobs, job)
}

// work lets each job's pods follow its grant and run for a time.
func (d *day) work(span time.Duration) {
	now := d.snapshot.Now
	before := d.pods
	d.pods = map[string]*corev1.Pod{}
	for i := range d.snapshot.Jobs {
		job := &d.snapshot.Jobs[i]
		name := job.Owner.Name
		if job.Status.Finished() || job.Status.Grant == nil || job.Status.Grant.AdmitTime == nil {
			continue
		}
		job.Status = job.Status.Start(now)
		workers := 0.0
		for _, pod := range grantedPods(*job) {
			key := pod.Name + pod.Spec.NodeName
			if pod.CreationTimestamp = metav1.NewTime(now); pod.Spec.NodeName == d.refusedOn[name] {
				leaveUnschedulable(pod)
			} else {
				workers++
			}
			d.pods[key] = cmp.Or(before[key], pod)
		}
		job.Status = job.Status.Enter(status.Running, "Running", "", now)
		d.done[name] += math.Pow(max(workers-1, 0), 0.8) * span.Seconds()
		if job.Policy.ProgressPattern != "" {
			job.Status.Progress = &status.Progress{Step: int64(d.done[name]), Total: int64(d.left[name]), Time: metav1.NewTime(now.Add(span))}
		}
		if d.done[name] >= d.left[name] {
			job.Status = job.Status.Enter(status.Succeeded, "Done", "", now.Add(span))
		}
	}
	d.snapshot.Now = now.Add(span)
}

func leaveUnschedulable(pod *corev1.Pod) {
	pin := corev1.NodeSelectorTerm{MatchFields: []corev1.NodeSelectorRequirement{{Key: "metadata.name", Operator: corev1.NodeSelectorOpIn, Values: []string{pod.Spec.NodeName}}}}
	required := &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{pin}}
	pod.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: required}}
	pod.Spec.NodeName = ""
	pod.Status.Conditions = []corev1.PodCondition{{
		Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable, LastTransitionTime: pod.CreationTimestamp,
	}}
}

// decide stores one plan's grants, logs those that a user would see change, and returns when the next is due.
func (d *day) decide(urgent ...*corev1.Pod) time.Duration {
	d.snapshot.Pods = slices.Concat(d.others, urgent, slices.Collect(maps.Values(d.pods)))
	plan := queue.Decide(d.snapshot, d.opts)
	for _, decision := range plan.Decisions {
		job := &d.snapshot.Jobs[slices.IndexFunc(d.snapshot.Jobs, func(job jobs.Job) bool { return job.Owner == decision.Owner })]
		if was, is := describeGrant(job.Status.Grant), describeGrant(decision.Grant); was != is {
			fmt.Fprintf(&d.log, "%s %s %s\n", d.snapshot.Now.Format(time.TimeOnly), job.Owner.Name, is)
		}
		job.Status.Grant = decision.Grant
	}
	return plan.RequeueAfter
}

func describeGrant(grant *status.Grant) string {
	if grant == nil {
		return ""
	}
	parts := []string{grant.Reason, grant.Message[:min(len(grant.Message), 32)]}
	for _, placement := range grant.Placements {
		parts = append(parts, fmt.Sprintf("%.1s%s@%s", placement.Role, placement.Indexes, placement.Node))
	}
	if grant.FinishTime != nil {
		parts = append(parts[:2], "finished")
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}

func (d *day) play() string {
	for turn := 0; d.snapshot.Now.Before(Epoch().Add(9 * time.Hour)); turn++ {
		if len(d.snapshot.Jobs) < 26 && d.chance(5) {
			d.arrive(fmt.Sprint("j", len(d.snapshot.Jobs)))
		}
		var urgent []*corev1.Pod
		if turn%61 > 58 {
			urgent = append(urgent, foreignPod("", fixture.GPU, "2"))
			urgent[0].Spec.Priority = ptr.To[int32](100)
		}
		d.snapshot.Nodes[0].Status.Conditions = nil
		if turn%97 > 92 {
			d.snapshot.Nodes[0].Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionUnknown}}
		}
		const longest = 4 * time.Minute
		d.work(min(cmp.Or(d.decide(urgent...), longest), longest))
	}
	return d.log.String()
}

// The transcripts show what a change to a policy does to whole days. The other tests say what is right.
func TestTranscripts(t *testing.T) {
	for _, policy := range policies {
		for seed := range uint64(9) {
			name := fmt.Sprintf("%s-%d", policy, seed)
			t.Run(name, func(t *testing.T) {
				file, got := filepath.Join("testdata", name+".txt"), newDay(seed, policy).play()
				if *update {
					if err := os.WriteFile(file, []byte(got), 0o600); err != nil {
						t.Fatal(err)
					}
				}
				want, err := os.ReadFile(file)
				if difference := diff.Diff(string(want), got); err != nil || difference != "" {
					t.Error(err, difference)
				}
			})
		}
	}
}
