package policy_test

import (
	"encoding/csv"
	"flag"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
)

var faultsFile = flag.String("node-faults", "", "a CSV `file` whose columns begin with day, node, and start or end")

type nodeFault struct {
	at     time.Time
	node   int
	starts bool
}

func readFaults(tb testing.TB) []nodeFault {
	file, err := os.Open(*faultsFile)
	if err != nil {
		tb.Fatal(err)
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil || len(rows) < 2 || len(rows[0]) < 3 {
		tb.Fatalf("want a heading and rows of day, node and event: %v", err)
	}
	var faults []nodeFault
	for _, row := range rows[1:] {
		day, dayErr := strconv.ParseFloat(row[0], 64)
		node, nodeErr := strconv.Atoi(row[1])
		if dayErr != nil || nodeErr != nil {
			tb.Fatalf("the row %q must begin with a day and a node's number", row)
		}
		faults = append(faults, nodeFault{time.Unix(int64(day*86400), 0), node, row[2] == "start"})
	}
	return faults
}

// interruptions is how often a job on some of 400 nodes is hit. After each hit, all of its pods are placed
// anew on nodes that are up, in an order of the scheduler's own but for the pods' affinity.
// With keep, only the pod that was hit is.
func interruptions(faults []nodeFault, avoid *policy.NodePolicy, keep bool, seed uint64) (count int) {
	const nodes, size = 400, 256
	order := rand.New(rand.NewPCG(seed, 0)).Perm(nodes)
	down := map[int]int{}
	used := slices.Clone(order[:size])
	var bad []policy.BadNode
	for _, fault := range faults {
		if !fault.starts {
			down[fault.node]--
			continue
		}
		down[fault.node]++
		if !slices.Contains(used, fault.node) {
			continue
		}
		count++
		var last []string
		if avoid != nil {
			bad = avoid.Remember(bad, []policy.Incident{{Result: pods.Result{Outcome: pods.Failure, Symptom: pods.NodeError, Node: strconv.Itoa(fault.node)}}}, fault.at)
			last, _ = avoid.Avoid(bad, fault.at)
		}
		used = slices.DeleteFunc(used, func(node int) bool { return !keep || node == fault.node })
		free := slices.DeleteFunc(slices.Clone(order), func(node int) bool { return down[node] > 0 || slices.Contains(used, node) })
		score := scoresOf(last, free)
		slices.SortStableFunc(free, func(a, b int) int { return score[b] - score[a] })
		used = append(used, free[:min(size-len(used), len(free))]...)
	}
	return count
}

func scoresOf(last []string, nodes []int) map[int]int {
	var spec corev1.PodSpec
	pods.AvoidNodes(&spec, last, nil)
	scores := map[int]int{}
	if spec.Affinity == nil {
		return scores
	}
	terms, _ := nodeaffinity.NewPreferredSchedulingTerms(spec.Affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution)
	for _, node := range nodes {
		scores[node] = int(terms.Score(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: strconv.Itoa(node)}}))
	}
	return scores
}

// BenchmarkNodeFaults replays a trace with memories of several lengths.
func BenchmarkNodeFaults(b *testing.B) {
	if *faultsFile == "" {
		b.Skip("give a trace with -node-faults")
	}
	faults := readFaults(b)
	for _, hours := range []int64{0, 1, 24, 72, 7 * 24, 14 * 24, 30 * 24, 90 * 24} {
		b.Run(strconv.FormatInt(hours, 10)+"-hours", func(b *testing.B) {
			var avoid *policy.NodePolicy
			if hours > 0 {
				avoid = &policy.NodePolicy{ForSeconds: ptr.To(hours * 3600)}
			}
			const seeds = 10
			for b.Loop() {
				var anew, kept int
				for seed := range uint64(seeds) {
					anew += interruptions(faults, avoid, false, seed)
					kept += interruptions(faults, avoid, true, seed)
				}
				b.ReportMetric(float64(anew)/seeds, "interruptions-with-new-pods")
				b.ReportMetric(float64(kept)/seeds, "interruptions-in-place")
			}
		})
	}
}

func TestAJobLeavesANodeThatKeepsFailing(t *testing.T) {
	node := rand.New(rand.NewPCG(0, 0)).Perm(400)[0]
	var faults []nodeFault
	for hour := range int64(10) {
		faults = append(faults, nodeFault{time.Unix(hour*3600, 0), node, true}, nodeFault{time.Unix(hour*3600, 0), node, false})
		// Another node's fault gives the job a chance to come back.
		other := rand.New(rand.NewPCG(0, 0)).Perm(400)[1+hour]
		faults = append(faults, nodeFault{time.Unix(hour*3600+60, 0), other, true})
	}
	if without, with := interruptions(faults, nil, true, 0), interruptions(faults, &policy.NodePolicy{}, true, 0); without != 20 || with != 11 {
		t.Errorf("%d interruptions without the policy, and %d with it", without, with)
	}
}
