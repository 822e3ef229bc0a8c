package jobs

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/internal/protocol"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/status"
)

// rankVariable tells the program in a role with spares of its pod's rank.
const rankVariable = "JOB_RANK"

// ByRank returns a plugin that sees each role without its spares, and each pod's rank in place of its index. For it,
// [Job.Address] and [Job.ChildName] name the pod that has a rank. So a plugin that knows nothing of spares wires them:
//
//	role.MayHaveSpares = true
//	job.Plugins = append(job.Plugins, jobs.ByRank(plugin))
//
// What differs between ranks must be in the main container's variables, which each order to start brings up to date.
// A spare is built as the last rank would be. The plugins of PyTorch, JAX and MPI are wrapped in this already.
func ByRank(plugin Plugin) Plugin {
	return PluginFunc(func(t Topology) (Wiring, error) {
		if !t.Job.HasSpares() {
			return plugin.Wire(t)
		}
		view := rankView{}
		for _, role := range t.Job.Roles {
			view[role.Name] = t.Job.ranksOf(role)
		}
		wiring, err := plugin.Wire(view.topology(t))
		return view.wiring(wiring), err
	})
}

// HasSpares reports whether any role has spares, or still has ranks that were moved while it had.
func (j Job) HasSpares() bool {
	return slices.ContainsFunc(j.Roles, func(role Role) bool { return role.Spares > 0 || j.Status.ReplicaStatuses[role.Name].Ranks != nil })
}

// ranksOf returns a role's stored ranks, or before there are any, those that it would get.
func (j Job) ranksOf(role Role) *status.Ranks {
	if stored := j.Status.ReplicaStatuses[role.Name].Ranks; stored != nil || role.Spares <= 0 {
		return stored
	}
	return &status.Ranks{World: role.Replicas - role.Spares}
}

// A rankView has each role's ranks, which are nil for a role with no spares.
type rankView map[string]*status.Ranks

func (v rankView) topology(t Topology) Topology {
	t.Job.Roles = slices.Clone(t.Job.Roles)
	t.Job.ranks = map[string]*status.Ranks{}
	t.Job.Status.ReplicaStatuses = maps.Clone(t.Job.Status.ReplicaStatuses)
	for i := range t.Job.Roles {
		role := &t.Job.Roles[i]
		if ranks := v[role.Name]; ranks != nil {
			t.Job.ranks[t.Job.inNames(role.Name)] = ranks
			role.Replicas = ranks.World
			role.Spares = 0
			role.Indexes = nil
		}
		if stored, listed := t.Job.Status.ReplicaStatuses[role.Name]; listed {
			stored.Ranks = nil
			t.Job.Status.ReplicaStatuses[role.Name] = stored
		}
	}
	children := t.Children
	t.Children = make([]Child, 0, len(children))
	for _, child := range children {
		if rank, hasRank := v[child.Role].RankOf(child.Index); hasRank {
			child.Index = rank
			t.Children = append(t.Children, child)
		}
	}
	return t
}

func (v rankView) wiring(inner Wiring) Wiring {
	outer := inner
	if inner.Edit != nil {
		outer.Edit = func(d Draft) {
			rank, hasRank := v[d.Role].RankOf(d.Index)
			if d.Index = rank; !hasRank {
				d.Index = v[d.Role].World - 1
			}
			inner.Edit(d)
		}
	}
	outer.Outdated = forRanks(v, inner.Outdated)
	outer.Annotate = forRanks(v, inner.Annotate)
	outer.Resources = slices.Clone(inner.Resources)
	for i, resource := range outer.Resources {
		if own := resource.Replica; own != nil {
			outer.Resources[i].Replica = &Replica{Role: own.Role, Index: v[own.Role].IndexOf(own.Index)}
		}
	}
	return outer
}

// forRanks returns a function that gives the zero value for a spare.
func forRanks[T any](v rankView, function func(Child) T) func(Child) T {
	if function == nil {
		return nil
	}
	return func(child Child) (result T) {
		if rank, hasRank := v[child.Role].RankOf(child.Index); hasRank {
			child.Index = rank
			result = function(child)
		}
		return result
	}
}

// asOrdered returns a pod's main container with the variables of its order. It is nil if the pod has no order
// to start its attempt, so that its variables are of an earlier world.
func asOrdered(child *Child, main *corev1.Container) *corev1.Container {
	order, found := protocol.OrderIn(child.Pod.Annotations)
	if !found || main == nil {
		return main
	}
	if !order.Start || order.Attempt != child.Attempt {
		return nil
	}
	main = ptr.To(*main)
	for name, value := range order.Variables {
		podspec.SetEnv(main, name, ptr.To(pods.Env(name, value)))
	}
	return main
}

// addRank tells the pod of a role with spares of its rank. A spare has none yet.
func (j Job) addRank(main *corev1.Container, role Role, index int32) {
	ranks := j.ranksOf(role)
	if ranks == nil {
		return
	}
	value := ""
	if rank, hasRank := ranks.RankOf(index); hasRank {
		value = strconv.Itoa(int(rank))
	}
	AddEnv(main, Env(rankVariable, value))
}

func validateSpares(job Job) field.ErrorList {
	var errs field.ErrorList
	for _, role := range job.Roles {
		path, main := role.path().Child("spares"), role.Main()
		switch {
		case role.Spares == 0:
		case role.MinReplicas != 0:
			errs = append(errs, field.Forbidden(path, "an elastic role cannot have spares: remove them, or give the job a fixed size"))
		case !role.MayHaveSpares || role.isHelper() || job.KindOf(role.Name).Kind != podKind:
			errs = append(errs, field.Forbidden(path, "these replicas cannot have spares: remove it"))
		case role.Spares < 0 || role.Spares >= role.Replicas:
			errs = append(errs, field.Invalid(path, role.Spares, fmt.Sprintf("must be between 0 and %d, since the spares are among the replicas", max(role.Replicas-1, 0))))
		case !job.Policy.RestartInPlace:
			errs = append(errs, field.Forbidden(path, "needs "+job.PolicyField().Child("restartInPlace").String()+", since a spare takes its rank in such a restart"))
		case main.StartupProbe != nil || main.LivenessProbe != nil || job.gatesOnReadiness(role):
			errs = append(errs, field.Forbidden(path, "cannot go with a startupProbe, a livenessProbe, or a readinessProbe that another role waits for: a spare runs no program"))
		case main.Lifecycle != nil && (main.Lifecycle.PostStart != nil || (main.Lifecycle.PreStop != nil && main.Lifecycle.PreStop.HTTPGet != nil)):
			errs = append(errs, field.Forbidden(path, "cannot go with a postStart hook or an HTTP preStop hook, for which each restart replaces every pod"))
		}
	}
	return errs
}
