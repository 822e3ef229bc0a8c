package gang_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/gang"
	"github.com/jobkit/jobkit/jobs"
	. "github.com/jobkit/jobkit/jobs/jobstest"
)

// volcanoGroup has the shape of Volcano's own Go type.
type volcanoGroup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec struct {
		MinMember    int32                `json:"minMember,omitempty"`
		MinResources *corev1.ResourceList `json:"minResources,omitempty"`
		Queue        string               `json:"queue,omitempty"`
	} `json:"spec,omitempty"`
	Status struct {
		Phase string `json:"phase,omitempty"`
	} `json:"status,omitempty"`
}

func (g *volcanoGroup) DeepCopyObject() runtime.Object { return ptr.To(*g) }

func ExampleSize() {
	gpus := corev1.ResourceList{"nvidia.com/gpu": resource.MustParse("2")}
	worker := corev1.PodSpec{Containers: []corev1.Container{{Resources: corev1.ResourceRequirements{Limits: gpus}}}}
	group := gang.Size(gang.Member{Pod: &worker, Count: 8})
	group.Queue = "research"

	var podGroup volcanoGroup
	_ = gang.Volcano().FillObject(&podGroup, group)
	fmt.Println(podGroup.Spec.MinMember, podGroup.Spec.MinResources.Name("nvidia.com/gpu", ""), podGroup.Spec.Queue)
	// Output: 8 16 research
}

func TestFillingATypedPodGroupKeepsTheRestOfIt(t *testing.T) {
	podGroup := &volcanoGroup{ObjectMeta: metav1.ObjectMeta{Name: "mine", ResourceVersion: "7"}}
	podGroup.Spec.MinResources = &corev1.ResourceList{"memory": resource.MustParse("1Gi")}
	if admitted, _ := gang.Volcano().Admits(podGroup); admitted {
		t.Error("a new group is admitted")
	}
	podGroup.Status.Phase = "Inqueue"
	err := gang.Volcano().FillObject(podGroup, gang.Size(gang.Member{Count: 2}))
	if admitted, _ := gang.Volcano().Admits(podGroup); err != nil || !admitted || podGroup.ResourceVersion != "7" || podGroup.Spec.MinResources != nil {
		t.Errorf("got %+v and %v", podGroup, err)
	}
}

func TestMisuseIsAnError(t *testing.T) {
	for want, err := range map[string]error{
		"spec.minMember":      gang.Volcano().FillObject(&corev1.Pod{}, gang.Group{MinMember: 1}),
		"must be a pointer":   gang.Volcano().FillObject((*volcanoGroup)(nil), gang.Group{}),
		"not <nil>":           gang.Volcano().FillObject(nil, gang.Group{}),
		"at least 1":          gang.Volcano().FillObject(&volcanoGroup{}, gang.Group{}),
		"this scheduler's is": gang.SchedulerPlugins().FillObject(&volcanoGroup{TypeMeta: metav1.TypeMeta{APIVersion: "scheduling.volcano.sh/v1beta1", Kind: "PodGroup"}}, gang.Size()),
		"needs Kind":          gang.Scheduler{}.FillObject(&volcanoGroup{}, gang.Group{}),
		"and Join":            gang.Scheduler{}.Enroll(&corev1.Pod{}, "g", ""),
		"needs the pod":       gang.Volcano().Enroll(nil, "g", ""),
	} {
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	if got := gang.Size(gang.Member{Count: -1}, gang.Member{Count: math.MaxInt32}, gang.Member{Count: 5}); got.MinMember != math.MaxInt32 || gang.Size().MinMember != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestTheFirstGangHasStartedWithNoStatus(t *testing.T) {
	job := NewJob(Specs{"A": Replicas(1, ""), "B": Replicas(1, "")}, jobs.RunPolicy{StartOrder: []jobs.Dependency{{Role: "B", After: "A"}}})
	if groups := gang.ByStage(job, nil); !groups[0].Started || groups[1].Started {
		t.Errorf("got %+v", groups)
	}
	job.Policy.Suspend = true
	if gang.ByStage(job, nil)[0].Started {
		t.Error("a suspended job's has")
	}
}
