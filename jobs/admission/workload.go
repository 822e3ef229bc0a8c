package admission

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
)

var (
	kueueVersion      = schema.GroupVersion{Group: "kueue.x-k8s.io", Version: "v1beta2"}
	workloadKind      = kueueVersion.WithKind("Workload")
	priorityClassKind = kueueVersion.WithKind("WorkloadPriorityClass")
)

// workloadSpec and the types in it are Kueue's wire format.
type workloadSpec struct {
	QueueName  string           `json:"queueName"`
	PodSets    []workloadPodSet `json:"podSets"`
	Priority   int32            `json:"priority"`
	Class      *classReference  `json:"priorityClassRef,omitempty"`
	MaxSeconds *int32           `json:"maximumExecutionTimeSeconds,omitempty"`
}

type workloadPodSet struct {
	Name     string                 `json:"name"`
	Count    int32                  `json:"count"`
	Template corev1.PodTemplateSpec `json:"template"`
	Topology *topologyRequest       `json:"topologyRequest,omitempty"`
}

type classReference struct {
	Group string `json:"group"`
	Kind  string `json:"kind"`
	Name  string `json:"name"`
}

type topologyRequest struct {
	Required      string `json:"required,omitempty"`
	Preferred     string `json:"preferred,omitempty"`
	Unconstrained *bool  `json:"unconstrained,omitempty"`
	PodIndexLabel string `json:"podIndexLabel"`
}

// A priority is a Workload's. Its reference is nil for the cluster's default.
type priority struct {
	value     int32
	reference *classReference
}

func (p priority) class() string { return ptr.Deref(p.reference, classReference{}).Name }

func classOf(workload *unstructured.Unstructured) string {
	name, _, _ := unstructured.NestedString(workload.Object, "spec", "priorityClassRef", "name")
	return name
}

// priorityOf is that of the job's label, or else of the first role that names a class. It reports false if the label's class does not exist.
func (g podGroup) priorityOf(t jobs.Topology) (priority, bool) {
	if name := g.labels[kueuePriority]; name != "" {
		class, exists := t.Object(priorityClassKind, name).(*unstructured.Unstructured)
		if !exists {
			return priority{}, false
		}
		value, _, _ := unstructured.NestedInt64(class.Object, "value")
		return priority{value: int32(value), reference: &classReference{Group: kueueVersion.Group, Kind: priorityClassKind.Kind, Name: name}}, true
	}
	for _, role := range withReplicas(t.Job) {
		if name := role.Template.Spec.PriorityClassName; name != "" {
			return priority{value: t.Priorities[name], reference: &classReference{Group: "scheduling.k8s.io", Kind: "PriorityClass", Name: name}}, true
		}
	}
	return priority{value: t.Priorities[""]}, true
}

func (g podGroup) maxSeconds() (*int32, error) {
	label, set := g.labels[kueueMaxSeconds]
	if !set {
		return nil, nil
	}
	seconds, err := strconv.ParseUint(label, 10, 31)
	if err != nil || seconds == 0 {
		return nil, errors.New("it is no positive number")
	}
	return ptr.To(int32(seconds)), nil
}

func (g podGroup) newWorkload(job jobs.Job, name string, rank priority) (*unstructured.Unstructured, error) {
	workload := &unstructured.Unstructured{}
	workload.SetGroupVersionKind(workloadKind)
	workload.SetName(name)
	annotations := map[string]string{kueueIsGroup: "true"}
	for key, value := range job.Annotations {
		if strings.HasPrefix(key, kueueProvisioning) {
			annotations[key] = value
		}
	}
	workload.SetAnnotations(annotations)

	sets, err := fixedPodSets(job)
	if err != nil {
		return workload, err
	}
	spec := workloadSpec{QueueName: g.labels[kueueQueue], Priority: rank.value, Class: rank.reference}
	spec.MaxSeconds, _ = g.maxSeconds() // the job is valid
	// Kueue matches them with the pods in order of name.
	slices.SortFunc(sets, func(a, b PodSet) int { return strings.Compare(a.Name, b.Name) })
	for _, set := range sets {
		topology, _ := topologyOf(set.Template.Annotations, nil)
		spec.PodSets = append(spec.PodSets, workloadPodSet{Name: set.Name, Count: set.Count, Template: corev1.PodTemplateSpec{Spec: set.Template.Spec}, Topology: topology})
	}
	if workload.Object["spec"], err = runtime.DefaultUnstructuredConverter.ToUnstructured(&spec); err != nil {
		return workload, fmt.Errorf("describing Workload %s: %w", name, err)
	}
	return workload, nil
}

// topologyOf reads a template's wishes for Kueue's topology-aware scheduling. It is nil if there are none.
func topologyOf(annotations map[string]string, path *field.Path) (*topologyRequest, field.ErrorList) {
	var request topologyRequest
	var errs field.ErrorList
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		wish, isWish := strings.CutPrefix(key, kueuePrefix+"podset-")
		switch value := annotations[key]; {
		case !isWish:
		case wish == "required-topology":
			request.Required = value
		case wish == "preferred-topology":
			request.Preferred = value
		case wish == "unconstrained-topology":
			request.Unconstrained = ptr.To(value == "true")
		default:
			errs = append(errs, field.Forbidden(path.Key(key), "a pod group can ask only for a required, a preferred or an unconstrained topology"))
		}
	}
	if request == (topologyRequest{}) {
		return nil, errs
	}
	request.PodIndexLabel = kueueGroupIndex
	return &request, errs
}
