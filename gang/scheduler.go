package gang

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
)

// ReasonNotAdmitted is why a job waits while its scheduler has not admitted its gang.
const ReasonNotAdmitted = "GangNotAdmitted"

// Scheduler is all that differs between gang schedulers. It is a [jobs.Plugin].
type Scheduler struct {
	// Name is the pods' schedulerName, unless their template has one. Empty leaves it alone.
	Name string
	// Kind is the kind of its PodGroups.
	Kind schema.GroupVersionKind
	// Fill sets the fields that we own in a new or stored PodGroup.
	Fill func(podGroup *unstructured.Unstructured, group Group)
	// Join makes a pod of a role a member of the named group.
	Join func(pod *corev1.Pod, group, role string)
	// Admitted reports whether the group's pods may be made, and if not, what the
	// scheduler says. If it is nil they are made at once.
	Admitted func(podGroup *unstructured.Unstructured) (admitted bool, why string)

	// reserves is set for a scheduler that works as Volcano does. It holds an admitted gang's
	// resources in its queue, counts succeeded pods as members, and takes the admission back
	// from a gang with too few.
	reserves bool
	// optionsOf completes a group from the job's labels and annotations, as the scheduler's own users write them.
	optionsOf func(jobs.Job, *Group) error
	// lacksTopology and lacksDisruptionMode are set if its PodGroups are known to have no such field.
	lacksTopology, lacksDisruptionMode bool
	// onePriority is set for a scheduler that needs each pod's priority to be its group's.
	onePriority bool
	// cannotJoin is why no pod can join a group in this build, or nil.
	cannotJoin error
}

var _ jobs.Plugin = Scheduler{}

var errIncomplete = errors.New("a gang.Scheduler needs Kind, Fill and Join")

// FillObject is Fill for a PodGroup of any Go type, such as the scheduler's own. It fails for
// another scheduler's. A PodGroup with no name gets the group's, and an unstructured one
// with no kind gets the scheduler's.
func (s Scheduler) FillObject(podGroup runtime.Object, group Group) error {
	if s.Fill == nil {
		return errIncomplete
	}
	content, err := contentOf(podGroup)
	if err != nil {
		return err
	}
	if group.MinMember < 1 {
		return fmt.Errorf("a gang's MinMember must be at least 1, not %d: make the Group with Size", group.MinMember)
	}
	if kind := content.GroupVersionKind(); kind.Empty() && content == podGroup {
		content.SetGroupVersionKind(s.Kind)
	} else if !kind.Empty() && kind.GroupKind() != s.Kind.GroupKind() {
		return fmt.Errorf("filling a %s: this scheduler's is a %s", kind.GroupKind(), s.Kind.GroupKind())
	}
	content.SetName(cmp.Or(content.GetName(), group.Name))
	s.Fill(content, group)
	if content == podGroup {
		return nil
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(content.Object, podGroup, true); err != nil {
		return fmt.Errorf("filling a %T as a %s: %w", podGroup, s.Kind.GroupKind(), err)
	}
	return nil
}

// Enroll makes a pod of a role a member of the named group. It gives the pod this
// scheduler too, unless the pod names one: a spec copied from a stored pod names
// "default-scheduler". Join does only the first.
func (s Scheduler) Enroll(pod *corev1.Pod, group, role string) error {
	if s.Join == nil {
		return errIncomplete
	}
	if pod == nil || group == "" {
		return errors.New("enrolling a pod in a gang needs the pod and its PodGroup's name")
	}
	if s.cannotJoin != nil {
		return s.cannotJoin
	}
	s.Join(pod, group, role)
	pod.Spec.SchedulerName = cmp.Or(pod.Spec.SchedulerName, s.Name)
	return nil
}

// Admits reports whether the pods of a stored PodGroup, of any Go type, may be made, and if
// not, what the scheduler says. For a scheduler with no Admitted function they always may.
func (s Scheduler) Admits(podGroup runtime.Object) (admitted bool, why string) {
	if s.Admitted == nil {
		return true, ""
	}
	content, err := contentOf(podGroup)
	if err != nil {
		return false, err.Error()
	}
	return s.Admitted(content)
}

// contentOf returns an unstructured PodGroup as it is, and a copy of any other.
func contentOf(podGroup runtime.Object) (*unstructured.Unstructured, error) {
	if value := reflect.ValueOf(podGroup); value.Kind() != reflect.Pointer || value.IsNil() {
		return nil, fmt.Errorf("a PodGroup must be a pointer to an object, not %#v", podGroup)
	}
	if content, ok := podGroup.(*unstructured.Unstructured); ok {
		return content, nil
	}
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(podGroup)
	if err != nil {
		return nil, fmt.Errorf("reading a %T: %w", podGroup, err)
	}
	return &unstructured.Unstructured{Object: content}, nil
}

// Wire keeps a PodGroup for the roles that run at the same time, once the first of them has started.
func (s Scheduler) Wire(t jobs.Topology) (jobs.Wiring, error) {
	if s.Kind.Empty() || s.Fill == nil || s.Join == nil {
		return jobs.Wiring{}, errIncomplete
	}
	if s.cannotJoin != nil {
		return jobs.Wiring{}, field.Forbidden(field.NewPath("spec"), s.cannotJoin.Error())
	}
	groups := s.groupsOf(t)
	for i := 0; s.optionsOf != nil && i < len(groups); i++ {
		if err := s.optionsOf(t.Job, &groups[i]); err != nil {
			return jobs.Wiring{}, err
		}
	}
	if s.onePriority {
		if err := s.unifyPriorities(t, groups); err != nil {
			return jobs.Wiring{}, err
		}
	}
	wiring := jobs.Wiring{Warnings: s.warnings(t.Job), Edit: func(d jobs.Draft) {
		if i := slices.IndexFunc(groups, func(g Group) bool { return slices.Contains(g.Roles, d.Role) }); i >= 0 {
			_ = s.Enroll(d.Pod, groups[i].Name, d.Role) // Join is set, and a group has a name
			if s.onePriority {
				d.Pod.Spec.PriorityClassName = groups[i].PriorityClass
			}
		}
	}}
	for _, group := range groups {
		if !group.Started {
			continue
		}
		podGroup := jobs.NewResource(s.Kind, group.Name, func(u *unstructured.Unstructured) { s.Fill(u, group) })
		podGroup.Transient = true
		podGroup.Object.SetAnnotations(annotationsOf(t.Job))
		wiring.Resources = append(wiring.Resources, podGroup)
		if wait, waits := s.wait(t, group); waits && !t.Job.Dialect.SkipsGangAdmission {
			wiring.Waits = append(wiring.Waits, wait)
		}
	}
	return wiring, nil
}

// annotationsOf are the job's annotations that a new PodGroup gets, where schedulers look for their options.
func annotationsOf(job jobs.Job) map[string]string {
	annotations := maps.Clone(job.Annotations)
	delete(annotations, corev1.LastAppliedConfigAnnotation)
	if len(annotations) == 0 {
		return nil
	}
	return annotations
}

func (s Scheduler) wait(t jobs.Topology, group Group) (jobs.Wait, bool) {
	wait := jobs.Wait{Reason: ReasonNotAdmitted, Message: "PodGroup " + group.Name + " has not been admitted", Roles: group.Roles}
	stored := t.Object(s.Kind, group.Name)
	if stored == nil {
		return wait, s.Admitted != nil
	}
	admitted, why := s.Admits(stored)
	if why != "" {
		wait.Message += ": " + why
	}
	return wait, !admitted
}

func (s Scheduler) warnings(job jobs.Job) (warnings []string) {
	policy, path := ptr.Deref(job.Policy.SchedulingPolicy, jobs.SchedulingPolicy{}), job.PolicyField().Child("schedulingPolicy")
	if s.lacksTopology && policy.TopologyKey != "" {
		warnings = append(warnings, path.Child("topologyKey").String()+" has no effect under this gang scheduler")
	}
	if s.lacksDisruptionMode && policy.DisruptionMode != "" {
		warnings = append(warnings, path.Child("disruptionMode").String()+" has no effect under this gang scheduler")
	}
	for _, role := range job.Roles {
		if own := role.Template.Spec.SchedulerName; s.Name != "" && role.Replicas > 0 && own != "" && own != s.Name {
			return append(warnings, fmt.Sprintf("%s keeps its template's scheduler %q, which may not know the gang of %q", role.Name, own, s.Name))
		}
	}
	return warnings
}

// set makes or replaces a field under spec. A spec of another shape is replaced too.
func set[T int64 | string](podGroup *unstructured.Unstructured, value T, path ...string) {
	if podGroup.Object == nil {
		podGroup.Object = map[string]any{}
	}
	path = append([]string{"spec"}, path...)
	if unstructured.SetNestedField(podGroup.Object, value, path...) != nil {
		delete(podGroup.Object, "spec")
		_ = unstructured.SetNestedField(podGroup.Object, value, path...) // nothing is in the way now
	}
}

func setQueue(podGroup *unstructured.Unstructured, group Group) {
	if queue, _, _ := unstructured.NestedString(podGroup.Object, "spec", "queue"); group.Queue != "" && (queue == "" || group.MovesQueue) {
		set(podGroup, group.Queue, "queue")
	}
}

// setSize sets the two fields that Volcano and scheduler-plugins have in common.
func setSize(podGroup *unstructured.Unstructured, members int32, resources corev1.ResourceList) {
	set(podGroup, int64(members), "minMember")
	unstructured.RemoveNestedField(podGroup.Object, "spec", "minResources")
	for name, quantity := range resources {
		set(podGroup, quantity.String(), "minResources", string(name))
	}
}
