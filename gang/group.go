// Package gang has a job's pods scheduled together or not at all.
//
// [Size] sizes a gang of plain pod specs, and [Groups] the gangs of a [jobs.Job]. A
// [Scheduler] fills a PodGroup from one and adds pods to it, and is the plugin that keeps
// PodGroups beside a job. [Volcano], [SchedulerPlugins] and [Kubernetes] return the three
// that are built in. No scheduler's module is imported: a PodGroup is unstructured, or of
// whichever Go type you pass.
package gang

import (
	"cmp"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs"
)

// Group is the gang of one stage of a job's start order: the roles that wait for
// the same things.
type Group struct {
	// Name is the job's for the roles that wait for nothing, and otherwise JOB-ROLE,
	// after the stage's first role.
	Name string
	// Roles are in the job's order.
	Roles []string
	// Started is set once the stage's turn has come. Make no PodGroup before that. For
	// a stage that waits for another, only the job's status can show it.
	Started bool
	// MinMember is how many pods must be placed together. It is at least 1.
	MinMember int32
	// MinResources is what those pods request.
	MinResources corev1.ResourceList
	// Queue, PriorityClass and TimeoutSeconds are the scheduling policy's.
	Queue, PriorityClass string
	TimeoutSeconds       *int32
}

// Groups returns the gang of each stage that has replicas. Priorities gives the
// value of each priority class, and may be nil.
//
// A gang's size is the policy's minAvailable, or else the pods that the stage
// requires, and never counts indexes that are done. The policy's minResources
// describes the first stage. Other sums take pods by priority, then in role order.
func Groups(job jobs.Job, priorities map[string]int32) []Group {
	var groups []Group
	for _, stage := range stages(job) {
		if slices.ContainsFunc(stage.roles, func(role jobs.Role) bool { return role.Size() > 0 }) {
			groups = append(groups, groupOf(job, stage, priorities))
		}
	}
	return groups
}

func groupOf(job jobs.Job, stage stage, priorities map[string]int32) Group {
	first := stage.awaits == ""
	started := first && !job.Policy.Suspend && !job.Status.Finished()
	var members []Member
	var required int64
	for _, role := range stage.roles {
		if role.Size() <= 0 {
			continue
		}
		started = started || job.Status.ReplicaStatuses[role.Name].Started
		done := succeededIn(job, role)
		pods := int64(max(role.PodsPerReplica, 1))
		spec := &cmp.Or(role.Template, &corev1.PodTemplateSpec{}).Spec
		members = append(members, Member{Pod: spec, Count: clamped(pods * int64(role.Size()-done)), Priority: priorities[spec.PriorityClassName]})
		required += pods * int64(max(min(role.Required(), role.Size())-done, 0))
	}

	policy := ptr.Deref(job.Policy.SchedulingPolicy, jobs.SchedulingPolicy{})
	group := PartialSize(ptr.Deref(policy.MinAvailable, clamped(required)), members...)
	group.Name = job.Owner.Name
	group.Started = started
	group.Queue = policy.Queue
	group.PriorityClass = policy.PriorityClass
	group.TimeoutSeconds = policy.ScheduleTimeoutSeconds
	for _, role := range stage.roles {
		group.Roles = append(group.Roles, role.Name)
	}
	if !first {
		group.Name += "-" + strings.ToLower(stage.roles[0].Name)
	} else if policy.MinResources != nil {
		group.MinResources = policy.MinResources.DeepCopy()
	}
	return group
}

func clamped(n int64) int32 { return int32(min(n, math.MaxInt32)) }

// succeededIn counts a role's present indexes that have succeeded.
func succeededIn(job jobs.Job, role jobs.Role) int32 {
	var done int32
	for index := range job.Status.ReplicaStatuses[role.Name].SucceededIndexes.All() {
		_, chosen := slices.BinarySearch(role.Indexes, index)
		if chosen || (role.Indexes == nil && index < role.Replicas) {
			done++
		}
	}
	return done
}

type stage struct {
	// awaits is the same for roles with the same dependencies, and empty for none.
	awaits string
	roles  []jobs.Role
}

func stages(job jobs.Job) []stage {
	var all []stage
	for _, role := range job.Roles {
		var dependencies []string
		for _, d := range job.Policy.StartOrder {
			if strings.EqualFold(d.Role, role.Name) {
				dependencies = append(dependencies, strings.ToLower(d.After)+"/"+string(cmp.Or(d.Until, jobs.Ready)))
			}
		}
		slices.Sort(dependencies)
		awaits := strings.Join(slices.Compact(dependencies), ",")
		i := slices.IndexFunc(all, func(s stage) bool { return s.awaits == awaits })
		if i < 0 {
			i, all = len(all), append(all, stage{awaits: awaits})
		}
		all[i].roles = append(all[i].roles, role)
	}
	return all
}
