package jobs

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/jobkit/jobkit/internal/apiobject"
	"github.com/jobkit/jobkit/internal/check"
	"github.com/jobkit/jobkit/jobs/pods"
)

var podKind = corev1.SchemeGroupVersion.WithKind("Pod")

// NewPod builds a replica's pod from its role's template: name, owner, labels,
// restart policy and DNS. It runs no plugin.
func NewPod(job Job, replica Replica) *corev1.Pod {
	role := job.Role(replica.Role)
	pod := &corev1.Pod{}
	if template := role.Template.DeepCopy(); template != nil {
		pod.Labels, pod.Annotations, pod.Finalizers = template.Labels, template.Annotations, template.Finalizers
		pod.Spec = template.Spec
	}
	job.own(pod, podKind, job.ChildName(replica.Role, replica.Index))
	delete(pod.Labels, job.label(labelIndex))
	maps.Copy(pod.Labels, job.replicaSelector(replica.Role, replica.Index))
	pod.Labels[job.label(labelAttempt)] = strconv.Itoa(int(replica.Attempt))
	if role.Leader && replica.Index == job.ranksOf(role).IndexOf(0) {
		pod.Labels[job.label(labelLeader)] = "master"
	}
	pod.Spec.RestartPolicy = job.podRestartPolicy(role)
	job.addDNS(pod)

	if job.Policy.OnFailure != "" || len(job.Policy.FailureRules) > 0 {
		AddEnv(pods.Main(&pod.Spec, role.MainContainer),
			Env("JOB_ATTEMPT", strconv.Itoa(int(replica.Attempt))),
			Env("JOB_RESTARTS", strconv.Itoa(int(job.Status.Restarts))))
	}
	job.addRank(pods.Main(&pod.Spec, role.MainContainer), role, replica.Index)
	return pod
}

// podRestartPolicy keeps the kubelet from hiding an exit that the job must judge.
func (j Job) podRestartPolicy(role Role) corev1.RestartPolicy {
	policy := role.restartPolicy()
	if role.LongRunning && policy == RestartAlways {
		policy = RestartOnFailure // a restart by the kubelet would be charged, even after an exit with 0
	}
	if policy == RestartExitCode || (policy == RestartOnFailure && j.judgesEveryExit(role)) {
		return corev1.RestartPolicyNever
	}
	return corev1.RestartPolicy(policy)
}

// judgesEveryExit reports whether the job must see each failure of a role's containers, so that nothing else may retry it.
func (j Job) judgesEveryExit(role Role) bool {
	judges := func(rule FailureRule) bool { return !rule.Disruption && check.SelectsRole(rule.Roles, role.Name) }
	return j.Policy.OnFailure != "" || j.Policy.StartCheck != nil || role.Spares > 0 || j.Overrides.Judge != nil || slices.ContainsFunc(j.Policy.FailureRules, judges)
}

func (j Job) restartPolicyWarnings() []string {
	var warnings []string
	for _, role := range j.Roles {
		own := role.Template.Spec.RestartPolicy
		if role.Replicas > 0 && own != "" && RestartPolicy(own) != role.restartPolicy() && own != j.podRestartPolicy(role) {
			warnings = append(warnings, fmt.Sprintf("%s: the role's restartPolicy %s overrides the template's %s",
				role.path(), role.restartPolicy(), own))
		}
	}
	return warnings
}

// Env is a variable whose value reaches the process as written: the kubelet
// expands no $(NAME) in it.
func Env(name, value string) corev1.EnvVar { return pods.Env(name, value) }

// AddEnv gives a container the variables that it does not set itself. They come
// first, so that the container's own can refer to them.
func AddEnv(container *corev1.Container, vars ...corev1.EnvVar) { pods.AddEnv(container, vars...) }

func addLabels(object metav1.Object, added map[string]string) {
	if object.GetLabels() == nil || !apiobject.HasLabels(object, added) {
		object.SetLabels(labels.Merge(object.GetLabels(), added))
	}
}

// samplePod is the pod that a role's first replica would get.
func samplePod(job Job, wirings []Wiring, role Role) *corev1.Pod {
	replica := Replica{Role: role.Name}
	if len(role.Indexes) > 0 {
		replica.Index = role.Indexes[0]
	}
	pod := NewPod(job, replica)
	applyEdits(job, wirings, Draft{Replica: replica, Pod: pod, MainContainer: role.mainName()})
	return pod
}
