package packing_test

import (
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs/queue/internal/packing"
)

func specOf(limits ...string) *corev1.PodSpec {
	return &corev1.PodSpec{Containers: []corev1.Container{{Resources: corev1.ResourceRequirements{Limits: fixture.Resources(limits...)}}}}
}

// amounts are CPUs, GPUs and pods.
type amounts [3]int

// fitsSomehow tries every way to place some pods.
func fitsSomehow(free, pods []amounts) bool {
	if len(pods) == 0 {
		return true
	}
	for i, node := range free {
		left := slices.Clone(free)
		left[i] = amounts{node[0] - pods[0][0], node[1] - pods[0][1], node[2] - pods[0][2]}
		if slices.Min(left[i][:]) >= 0 && fitsSomehow(left, pods[1:]) {
			return true
		}
	}
	return false
}

func TestPackFindsAWayIfThereIsOneAndOvercommitsNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		upTo := func(most int) int { return rapid.IntRange(0, most).Draw(t, "amount") }
		var free []amounts
		var nodes []*corev1.Node
		for i := range 1 + upTo(2) {
			node := amounts{2 + upTo(6), upTo(4), 1 + upTo(3)}
			free = append(free, node)
			nodes = append(nodes, fixture.Node(fmt.Sprint(i), "cpu", fmt.Sprint(node[0]), fixture.GPU, fmt.Sprint(node[1]), "pods", fmt.Sprint(node[2])))
		}
		layout := packing.NewLayout(nodes, []*corev1.PodSpec{specOf("cpu", "1", fixture.GPU, "1")})
		room := layout.Allocatable()

		// Several jobs come, so that a refusal is seen to leave the room as it was.
		for range 4 {
			var demands []packing.Demand
			var asked, pods []amounts
			for range 1 + upTo(2) {
				pod, count := amounts{upTo(3), upTo(2), 1}, upTo(2)
				shape := layout.ShapeOf(specOf("cpu", fmt.Sprint(pod[0]), fixture.GPU, fmt.Sprint(pod[1])), packing.Share{})
				demands = append(demands, packing.Demand{Shape: shape, Count: int32(count)})
				asked = append(asked, pod)
				pods = append(pods, slices.Repeat([]amounts{pod}, count)...)
			}
			want := fitsSomehow(free, pods)
			fits := room.Fits(demands)
			taken, packed := room.Pack(demands)
			if fits != want || packed != want {
				t.Fatalf("%v on %v: Fits says %t and Pack %t", pods, free, fits, packed)
			}
			for i, spots := range taken {
				for _, at := range spots {
					for dim := range asked[i] {
						free[at.Node][dim] -= asked[i][dim]
					}
				}
				if len(spots) != int(demands[i].Count) || slices.ContainsFunc(free, func(node amounts) bool { return slices.Min(node[:]) < 0 }) {
					t.Fatalf("%v leaves %v", taken, free)
				}
			}
		}
	})
}

func TestRolesThatAreInEachOthersWayAreRearranged(t *testing.T) {
	nodes := []*corev1.Node{fixture.Node("a", "cpu", "4", fixture.GPU, "2"), fixture.Node("b", "cpu", "2"), fixture.Node("c", "cpu", "2")}
	layout := packing.NewLayout(nodes, []*corev1.PodSpec{specOf("cpu", "1")})
	servers := packing.Demand{Shape: layout.ShapeOf(specOf("cpu", "2"), packing.Share{}), Count: 2}
	workers := packing.Demand{Shape: layout.ShapeOf(specOf("cpu", "2", fixture.GPU, "1"), packing.Share{}), Count: 2}
	if taken, _ := layout.Allocatable().Pack([]packing.Demand{servers, workers}); fmt.Sprint(taken) != "[[{1 } {2 }] [{0 } {0 }]]" {
		t.Errorf("got %v", taken)
	}
}

// sharedGPUs has a node for each number of GPUs. The smallest GPU of each has 1,000 bytes.
func sharedGPUs(gpus ...int) (room *packing.Room, share func(thousandths, memory int64) *packing.Shape) {
	var nodes []*corev1.Node
	for i, n := range gpus {
		node := fixture.Node(fmt.Sprint(i), fixture.GPU, fmt.Sprint(n))
		node.Annotations = map[string]string{"kubeshare/gpu_info": "GPU-1:2000,GPU-2: 1000,GPU-3:0,GPU-4:3000,"}
		nodes = append(nodes, node)
	}
	layout := packing.NewLayout(nodes, nil)
	return layout.Allocatable(), func(thousandths, memory int64) *packing.Shape {
		return layout.ShapeOf(specOf(), packing.Share{Thousandths: thousandths, Memory: memory})
	}
}

func TestAShareGoesOnTheFullestGPUThatFits(t *testing.T) {
	room, share := sharedGPUs(5)
	room.Take(packing.Spot{Device: "gpu0"}, share(200, 0))
	room.Take(packing.Spot{Device: "z"}, share(500, 100))
	room.Take(packing.Spot{Device: "y"}, share(500, 900))
	for want, shape := range map[string]*packing.Shape{"y": share(500, 100), "z": share(500, 101), "gpu0": share(501, 0), "gpu1": share(801, 0)} {
		if at := room.SpotOn(0, shape); at.Device != want || !room.Holds(at, shape) {
			t.Errorf("%+v goes on %s, want %s", shape.Share, at.Device, want)
		}
	}
	if room.Holds(packing.Spot{Device: "y"}, share(501, 0)) || room.Holds(packing.Spot{}, share(1, 0)) || room.Holds(packing.Nowhere, share(0, 0)) {
		t.Error("a full GPU, no GPU or no node holds a pod")
	}
}

func TestAGPUIsWholeAgainWhenItsLastShareHasGone(t *testing.T) {
	room, share := sharedGPUs(1)
	at, half := packing.Spot{Device: "gpu0"}, share(500, 500)
	whole := room.ShapeOf(specOf(fixture.GPU, "1"), packing.Share{})
	room.Take(at, half)
	clone := room.Clone()
	clone.Take(at, half)
	if room.Slots(0, half, 9) != 1 || clone.Slots(0, half, 9) != 0 || room.Holds(packing.Spot{Device: "gpu1"}, half) {
		t.Error("a GPU has two halves, and a clone's are its own")
	}
	for _, want := range []bool{false, true} {
		clone.Give(at, half)
		if clone.HasSlots(packing.Demand{Shape: whole, Count: 1}) != want {
			t.Errorf("whether a whole GPU is free should be %t", want)
		}
	}
}

func TestSharesGoToTheNodeWithFewestGPUsFree(t *testing.T) {
	room, share := sharedGPUs(4, 1, 2)
	if taken, _ := room.Pack([]packing.Demand{{Shape: share(500, 0), Count: 2}}); fmt.Sprint(taken) != "[[{1 gpu0} {1 gpu0}]]" {
		t.Errorf("got %v", taken)
	}
}

func TestAClosedNodeTakesNothing(t *testing.T) {
	room, share := sharedGPUs(1, 1)
	room.Close(0)
	if clone := room.Clone(); clone.Slots(0, share(1, 0), 1) != 0 || clone.Slots(1, share(1, 0), 1) != 1 {
		t.Error("exactly the closed node should be full")
	}
}
