package gang

import (
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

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
}

var _ jobs.Plugin = Scheduler{}

// Wire keeps a PodGroup for each stage that has started.
func (s Scheduler) Wire(t jobs.Topology) (jobs.Wiring, error) {
	if s.Kind.Empty() || s.Fill == nil || s.Join == nil {
		return jobs.Wiring{}, errors.New("a gang.Scheduler needs Kind, Fill and Join")
	}
	groups := Groups(t.Job, t.Priorities)
	wiring := jobs.Wiring{Warnings: s.warnings(t.Job), Edit: func(d jobs.Draft) {
		if i := slices.IndexFunc(groups, func(g Group) bool { return slices.Contains(g.Roles, d.Role) }); i >= 0 {
			s.Join(d.Pod, groups[i].Name, d.Role)
		}
		if d.Pod.Spec.SchedulerName == "" {
			d.Pod.Spec.SchedulerName = s.Name
		}
	}}
	for _, group := range groups {
		if !group.Started {
			continue
		}
		podGroup := jobs.NewResource(s.Kind, group.Name, func(u *unstructured.Unstructured) { s.Fill(u, group) })
		podGroup.Transient = true
		wiring.Resources = append(wiring.Resources, podGroup)
		if wait, waits := s.wait(t, group); waits {
			wiring.Waits = append(wiring.Waits, wait)
		}
	}
	return wiring, nil
}

func (s Scheduler) wait(t jobs.Topology, group Group) (jobs.Wait, bool) {
	if s.Admitted == nil {
		return jobs.Wait{}, false
	}
	wait := jobs.Wait{Reason: ReasonNotAdmitted, Message: "PodGroup " + group.Name + " has not been admitted", Roles: group.Roles}
	stored, exists := t.Object(s.Kind, group.Name).(*unstructured.Unstructured)
	if !exists {
		return wait, true
	}
	admitted, why := s.Admitted(stored)
	if why != "" {
		wait.Message += ": " + why
	}
	return wait, !admitted
}

func (s Scheduler) warnings(job jobs.Job) []string {
	for _, role := range job.Roles {
		if own := role.Template.Spec.SchedulerName; s.Name != "" && role.Replicas > 0 && own != "" && own != s.Name {
			return []string{fmt.Sprintf("%s keeps its template's scheduler %q, which may not know the gang of %q", role.Name, own, s.Name)}
		}
	}
	return nil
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

// setSize sets the two fields that Volcano and scheduler-plugins have in common.
func setSize(podGroup *unstructured.Unstructured, members int32, resources corev1.ResourceList) {
	set(podGroup, int64(members), "minMember")
	unstructured.RemoveNestedField(podGroup.Object, "spec", "minResources")
	for name, quantity := range resources {
		set(podGroup, quantity.String(), "minResources", string(name))
	}
}
