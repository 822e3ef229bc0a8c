// Package gang has a job's pods scheduled together or not at all.
//
// [Groups] sizes a job's gangs. A [Scheduler] fills a PodGroup from one, and is the
// plugin that keeps PodGroups beside a job. [Volcano], [SchedulerPlugins] and
// [Kubernetes] return the three that are built in. No scheduler's module is
// imported: PodGroups are unstructured.
package gang

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/requests"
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
	// Started is set once status shows that the stage's turn has come. Make no
	// PodGroup before that.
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
	policy := ptr.Deref(job.Policy.SchedulingPolicy, jobs.SchedulingPolicy{})
	var groups []Group
	for _, stage := range stages(job) {
		group := Group{Name: job.Owner.Name, Queue: policy.Queue, PriorityClass: policy.PriorityClass, TimeoutSeconds: policy.ScheduleTimeoutSeconds}
		if stage.awaits != "" {
			group.Name += "-" + strings.ToLower(stage.roles[0].Name)
		}
		var shares []share
		var left, required int64
		for _, role := range stage.roles {
			group.Roles = append(group.Roles, role.Name)
			if role.Size() == 0 {
				continue
			}
			group.Started = group.Started || job.Status.ReplicaStatuses[role.Name].Started
			s := shareOf(job, role)
			shares, left, required = append(shares, s), left+s.left, required+s.required
		}
		if len(shares) == 0 {
			continue
		}
		if policy.MinAvailable != nil {
			required = min(int64(*policy.MinAvailable), left)
		}
		group.MinMember = int32(min(max(required, 1), 1<<31-1))
		if stage.awaits == "" && policy.MinResources != nil {
			group.MinResources = policy.MinResources.DeepCopy()
		} else {
			group.MinResources = sum(shares, int64(group.MinMember), priorities)
		}
		groups = append(groups, group)
	}
	return groups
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

// A share is one role's part in a gang, in pods that are not done.
type share struct {
	spec           *corev1.PodSpec
	left, required int64
}

func shareOf(job jobs.Job, role jobs.Role) share {
	var done int32
	for index := range job.Status.ReplicaStatuses[role.Name].SucceededIndexes.All() {
		if _, chosen := slices.BinarySearch(role.Indexes, index); chosen || (role.Indexes == nil && index < role.Replicas) {
			done++
		}
	}
	pods := int64(max(role.PodsPerReplica, 1))
	return share{&cmp.Or(role.Template, &corev1.PodTemplateSpec{}).Spec, pods * int64(role.Size()-done), pods * int64(max(min(role.Required(), role.Size())-done, 0))}
}

func sum(shares []share, pods int64, priorities map[string]int32) corev1.ResourceList {
	slices.SortStableFunc(shares, func(a, b share) int {
		return cmp.Compare(priorities[b.spec.PriorityClassName], priorities[a.spec.PriorityClassName])
	})
	total := corev1.ResourceList{}
	for _, s := range shares {
		n := min(s.left, pods)
		if n == 0 {
			continue
		}
		pods -= n
		for name, quantity := range requests.Of(s.spec) {
			quantity = quantity.DeepCopy()
			quantity.Mul(n)
			quantity.Add(total[name])
			total[name] = quantity
		}
	}
	return total
}
