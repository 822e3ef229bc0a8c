package admission

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/internal/apiobject"
	"github.com/jobkit/jobkit/internal/check"
	"github.com/jobkit/jobkit/internal/podspec/podrequests"
	"github.com/jobkit/jobkit/internal/text"
	"github.com/jobkit/jobkit/jobs"
)

// The reasons of a job in a pod group.
const (
	// ReasonNotAdmitted is why it waits while Kueue has reserved no quota for it.
	ReasonNotAdmitted = "NotAdmitted"
	// ReasonKueueFailed is why it is stalled if Kueue cannot run it.
	ReasonKueueFailed = "KueueFailed"
)

const (
	// defaultInvalidLimit is how long an invalid job may hold quota, unless it has a limit of its own.
	defaultInvalidLimit = 10 * time.Minute
	// releasePatience is how long Kueue has to take its quota back from an evicted Workload that has no pods.
	releasePatience = 30 * time.Second
)

// InPodGroup has Kueue admit a job as one pod group, if its object has the label kueue.x-k8s.io/queue-name. It returns
// any other job unchanged. Call it in Describe, for a kind that Kueue does not know. Kueue must be 0.16 or later, with its integration "pod".
//
// It adds a plugin that makes a Workload for all of the job's pods, and makes none of those until that has its quota. The job keeps
// the quota through restarts, and gives it up when it finishes or is suspended. A preemption is a disruption, after which the job waits again.
// A change of the queue, or of a role's replicas, requests or node selector, replaces every pod and queues the job anew.
//
// The operator needs all verbs on workloads and workloads/status, and to read workloadpriorityclasses and priorityclasses.
func InPodGroup(object metav1.Object, job jobs.Job) jobs.Job {
	group := podGroup{labels: object.GetLabels()}
	if group.labels[kueueQueue] == "" {
		return job
	}
	job.Plugins = append(slices.Clip(job.Plugins), group)
	job.InvalidLimit = cmp.Or(job.InvalidLimit, defaultInvalidLimit)
	if class := group.labels[kueuePriority]; class != "" {
		job.Reads = append(slices.Clip(job.Reads), jobs.Ref{Kind: priorityClassKind, Name: class})
	} else {
		job.ReadsPriorities = true
	}
	return job
}

// A podGroup is the plugin. Kueue would make a group's Workload itself, but only once all of its pods exist, which
// a start order prevents. So the plugin makes it, as Kueue's own integrations of StatefulSet and LeaderWorkerSet do.
type podGroup struct {
	// labels are those of the job's object.
	labels map[string]string
}

// Wire keeps the Workload, and makes each pod a member of its group.
func (g podGroup) Wire(t jobs.Topology) (jobs.Wiring, error) {
	if errs := g.validate(t.Job); len(errs) > 0 {
		return jobs.Wiring{}, errs.ToAggregate()
	}
	name := g.nameFor(t.Job)
	wiring := jobs.Wiring{
		Edit:     g.joining(t.Job, name),
		Outdated: func(child jobs.Child) bool { return child.Pod != nil && child.Pod.Labels[kueueGroup] != name },
	}
	// Under Validate there is no time, and nothing is to be made.
	if t.Now.IsZero() {
		return wiring, nil
	}

	wait := func(message string) { wiring.Waits = []jobs.Wait{{Reason: ReasonNotAdmitted, Message: message}} }
	stored, _ := t.Object(workloadKind, name).(*unstructured.Unstructured)
	rank, known := g.priorityOf(t)
	if stored == nil {
		if !known {
			wait(fmt.Sprintf("there is no WorkloadPriorityClass %s, which the label %s names", g.labels[kueuePriority], kueuePriority))
			return wiring, nil
		}
		wait("Kueue has not admitted Workload " + name)
		workload, err := g.newWorkload(t.Job, name, rank)
		wiring.Resources = []jobs.Resource{resourceOf(workload)}
		return wiring, err
	}

	reserved := apiobject.Condition(stored, "QuotaReserved")
	if reserved.Status != metav1.ConditionTrue {
		wait(strings.TrimSuffix("Kueue has not admitted Workload "+name+": "+text.Quote("", reserved.Message), ": "))
	}
	var renew bool
	renew, wiring.RequeueAfter = needsRenewal(t, stored, known && rank.class() != classOf(stored))
	if renew {
		wait("Workload " + name + " is being made again")
		return wiring, nil
	}
	wiring.Resources = []jobs.Resource{resourceOf(stored)}
	wiring.Problem = problemOf(t, stored)
	return wiring, nil
}

func resourceOf(workload *unstructured.Unstructured) jobs.Resource {
	// Kueue ignores a Workload that has a controller other than a pod. Deleting it would have Kueue delete the pods, and their logs.
	return jobs.Resource{Object: workload, Transient: true, NoController: true, EndCondition: "Finished"}
}

func (g podGroup) validate(job jobs.Job) field.ErrorList {
	path := field.NewPath("metadata", "labels")
	errs := append(validateRoleCount(job), check.Form(path.Key(kueueQueue), g.labels[kueueQueue], validation.IsDNS1123Subdomain)...)
	if _, err := g.maxSeconds(); err != nil {
		errs = append(errs, field.Invalid(path.Key(kueueMaxSeconds), g.labels[kueueMaxSeconds], "must be a whole number of at least 1"))
	}
	for i, dependency := range job.Policy.StartOrder {
		if dependency.Until == jobs.Complete {
			errs = append(errs, field.Forbidden(job.PolicyField().Child("startOrder").Index(i).Child("until"),
				"Kueue expects all pods of a group to be ready together: make the earlier stage an init container, or a job of its own"))
		}
	}
	for _, role := range withReplicas(job) {
		if kind := job.KindOf(role.Name).Kind.Kind; kind != "Pod" {
			errs = append(errs, field.Forbidden(path.Key(kueueQueue), fmt.Sprintf("a pod group has only pods, and %s runs as a %s", role.Name, kind)))
		}
		_, mistakes := topologyOf(role.Template.Annotations, role.TemplateField().Child("metadata", "annotations"))
		errs = append(errs, mistakes...)
	}
	return errs
}

// nameFor names the group after all that its quota depends on. Running pods have the name in a label, so what is hashed must never change.
func (g podGroup) nameFor(job jobs.Job) string {
	needs := []string{string(job.Owner.UID), g.labels[kueueQueue]}
	for _, role := range withReplicas(job) {
		needs = append(needs, strings.ToLower(role.Name), strconv.Itoa(int(role.Replicas)), labels.Set(role.Template.Spec.NodeSelector).String())
		requests := podrequests.Of(&role.Template.Spec)
		for _, name := range slices.Sorted(maps.Keys(requests)) {
			quantity := requests[name]
			needs = append(needs, fmt.Sprintf("%s=%d", name, quantity.MilliValue()))
		}
	}
	const longestPrefix = validation.LabelValueMaxLength - len("-0123456789")
	prefix := strings.TrimRight(job.Owner.Name[:min(len(job.Owner.Name), longestPrefix)], "-.")
	hash := sha256.Sum256([]byte(strings.Join(needs, "\n")))
	return fmt.Sprintf("%s-%x", prefix, hash[:5])
}

// joining returns the edit that makes a pod a member.
func (g podGroup) joining(job jobs.Job, name string) func(jobs.Draft) {
	var size int32
	for _, role := range withReplicas(job) {
		size += role.Replicas
	}
	return func(d jobs.Draft) {
		maps.Copy(d.Pod.Labels, map[string]string{kueueQueue: g.labels[kueueQueue], kueueManaged: "true", kueueGroup: name, kueuePrebuilt: name})
		maps.Copy(d.Pod.Annotations, map[string]string{
			kueueGroupSize: strconv.Itoa(int(size)),
			kueueRole:      strings.ToLower(d.Role),
			// A serving group keeps the quota of a pod that has succeeded, which a restart of the job needs again.
			kueueGroupServes: "true",
			// Without this, Kueue's finalizer would hold a failed pod until its replacement exists, which needs its name.
			kueueParent: strings.ToLower(job.Owner.Kind.GroupKind().String()),
		})
		d.Pod.Labels[kueueGroupIndex] = strconv.Itoa(int(d.Index))
	}
}

// needsRenewal reports whether a Workload must be deleted and made again. If it may have to be later, wait is the time until then.
func needsRenewal(t jobs.Topology, stored *unstructured.Unstructured, hasOldPriority bool) (renew bool, wait time.Duration) {
	// A new one would undo an administrator's stop.
	if active, set, _ := unstructured.NestedBool(stored.Object, "spec", "active"); (set && !active) || t.Job.Status.Total().Active > 0 {
		return false, 0
	}
	if apiobject.Condition(stored, "QuotaReserved").Status != metav1.ConditionTrue {
		return hasOldPriority, 0
	}
	// Kueue frees an evicted group's quota when it sees the group's pods stopped. If they have gone, it never does.
	evicted := apiobject.Condition(stored, "Evicted")
	if evicted.Status != metav1.ConditionTrue {
		return false, 0
	}
	wait = evicted.LastTransitionTime.Add(releasePatience).Sub(t.Now)
	return wait <= 0, max(wait, 0)
}

func problemOf(t jobs.Topology, stored *unstructured.Unstructured) *jobs.Problem {
	if finished := apiobject.Condition(stored, "Finished"); finished.Status == metav1.ConditionTrue {
		message := fmt.Sprintf("Kueue has given Workload %s up (%s): mend the cause, and delete the Workload", stored.GetName(), text.Quote(finished.Reason, finished.Message))
		return &jobs.Problem{Reason: ReasonKueueFailed, Message: message}
	}
	for i := range t.Children {
		if pod := t.Children[i].Pod; pod != nil && pod.Labels[kueueGroup] == stored.GetName() && slices.Contains(pod.Finalizers, kueueManaged) {
			message := "Kueue has put its finalizer on the pods, so none can be replaced: use Kueue 0.16 or later, with SkipFinalizersForPodsSuspendedByParent"
			return &jobs.Problem{Reason: ReasonKueueFailed, Message: message}
		}
	}
	return nil
}
