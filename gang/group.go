// Package gang has a job's pods scheduled together or not at all.
//
// [Size] sizes a gang of plain pod specs. A
// [Scheduler] fills a PodGroup from one and adds pods to it, and is the plugin that keeps
// PodGroups beside a job. [Volcano], [SchedulerPlugins], [KAI] and [Kubernetes] return those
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

// Group is one gang: some or all of the roles of a job.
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
	// TopologyKey and DisruptionMode are that policy's too.
	TopologyKey    string
	DisruptionMode jobs.DisruptionMode
	// MovesQueue has a stored PodGroup go to Queue. Otherwise it keeps the queue that it has.
	MovesQueue bool

	kai kaiOptions
}

// sizing is what a gang's size depends on besides the job. Each field may be left out.
type sizing struct {
	priorities map[string]int32
	// counts reports whether a role's pods count in the size. The others' add only their resources.
	counts func(jobs.Role) bool
	// succeeded is, by role, the succeeded replicas that the scheduler still counts as members.
	succeeded map[string]int32
	// placed is, by role, the replicas whose resources the gang need not ask for.
	placed map[string]int32
	// spent is, by role, how many fewer pods its unfinished batch Jobs run at once than they did at first.
	spent map[string]int64
}

// A share is some roles' part in a gang, in pods that are not done.
type share struct {
	members  []Member
	required int64
	// unplaced are the members without the pods that hold a place already, of which there are placed.
	unplaced []Member
	placed   int64
}

func (s *share) add(job jobs.Job, role jobs.Role, size sizing) {
	done := succeededIn(job, role)
	pods := int64(max(role.PodsPerReplica, 1))
	spec := &cmp.Or(role.Template, &corev1.PodTemplateSpec{}).Spec
	left := max(pods*int64(role.Size()-done)-size.spent[role.Name], 0)
	member := Member{Pod: spec, Count: clamped(left), Priority: size.priorities[spec.PriorityClassName]}
	s.members = append(s.members, member)
	if !role.Optional {
		s.required += left
	}

	placed := pods * int64(size.placed[role.Name])
	member.Count -= clamped(placed)
	s.unplaced = append(s.unplaced, member)
	s.placed += placed
}

func (s *share) pods() int64 {
	var pods int64
	for _, member := range s.members {
		pods += int64(member.Count)
	}
	return pods
}

// addResources adds what so many of the share's pods still ask for.
func (s *share) addResources(total corev1.ResourceList, pods int64) {
	if pods <= s.placed {
		return
	}
	for name, quantity := range PartialSize(clamped(pods-s.placed), s.unplaced...).MinResources {
		quantity.Add(total[name])
		total[name] = quantity
	}
}

func groupOf(job jobs.Job, stage stage, size sizing) Group {
	policy := ptr.Deref(job.Policy.SchedulingPolicy, jobs.SchedulingPolicy{})
	first := stage.awaits == ""
	group := Group{
		Name:           stage.groupName(job),
		Started:        first && !job.Policy.Suspend && !job.Status.Finished(),
		MinResources:   corev1.ResourceList{},
		Queue:          policy.Queue,
		PriorityClass:  policy.PriorityClass,
		TimeoutSeconds: policy.ScheduleTimeoutSeconds,
		TopologyKey:    policy.TopologyKey,
		DisruptionMode: policy.DisruptionMode,
		MovesQueue:     job.Dialect.MovesQueue && policy.Queue != "",
	}
	var counted, later share
	var succeeded int64
	for _, role := range stage.roles {
		group.Roles = append(group.Roles, role.Name)
		if role.Size() <= 0 {
			continue
		}
		group.Started = group.Started || job.Status.ReplicaStatuses[role.Name].Started
		if size.counts == nil || size.counts(role) {
			counted.add(job, role, size)
			succeeded += int64(size.succeeded[role.Name]) * int64(max(role.PodsPerReplica, 1))
		} else {
			later.add(job, role, size)
		}
	}

	members := counted.required + succeeded
	if policy.MinAvailable != nil {
		available := int64(*policy.MinAvailable)
		members = min(available, counted.pods()+succeeded)
		counted.required = min(available, counted.pods())
		later.required = available - members
	}
	group.MinMember = clamped(max(members, 1))
	counted.addResources(group.MinResources, max(counted.required, 1))
	later.addResources(group.MinResources, later.required)
	if first && policy.MinResources != nil && counted.placed == 0 {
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

// A stage is some roles that wait for the same things.
type stage struct {
	// awaits stands for those things, and is empty for none.
	awaits string
	roles  []jobs.Role
}

func (s stage) hasReplicas() bool {
	return slices.ContainsFunc(s.roles, func(role jobs.Role) bool { return role.Size() > 0 })
}

func (s stage) groupName(job jobs.Job) string {
	if s.awaits == "" {
		return job.Owner.Name
	}
	return job.Owner.Name + "-" + strings.ToLower(s.roles[0].Name)
}

// stages groups the roles by their own dependencies.
func stages(job jobs.Job) []stage {
	return partition(job, func(role jobs.Role) string {
		var dependencies []string
		for _, d := range job.Policy.StartOrder {
			if strings.EqualFold(d.Role, role.Name) {
				dependencies = append(dependencies, strings.ToLower(d.After)+"/"+string(cmp.Or(d.Until, jobs.Ready)))
			}
		}
		slices.Sort(dependencies)
		return strings.Join(slices.Compact(dependencies), ",")
	})
}

// partition groups the roles by what a function says that they wait for.
func partition(job jobs.Job, awaited func(jobs.Role) string) []stage {
	var all []stage
	for _, role := range job.Roles {
		awaits := awaited(role)
		i := slices.IndexFunc(all, func(s stage) bool { return s.awaits == awaits })
		if i < 0 {
			i = len(all)
			all = append(all, stage{awaits: awaits})
		}
		all[i].roles = append(all[i].roles, role)
	}
	return all
}
