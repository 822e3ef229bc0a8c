package jobs

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jobkit/jobkit/internal/check"
	"github.com/jobkit/jobkit/status"
)

// ForRoles returns a plugin that wires only some of a job's roles, and knows them by other
// names. It is how a framework serves a part of a job:
//
//	jobs.ForRoles(spec.Plugin(pytorch.Options{}), map[string]string{"Trainer": pytorch.Worker})
//
// Each key is a role of the job, and its value the name that the plugin expects, or empty for
// the same. The plugin sees a job of those roles alone, whose pods keep their real names.
func ForRoles(plugin Plugin, roles map[string]string) Plugin {
	return PluginFunc(func(t Topology) (Wiring, error) {
		view := roleView{inner: map[string]string{}, outer: map[string]string{}}
		for _, name := range slices.Sorted(maps.Keys(roles)) {
			own := t.Job.Role(name).Name
			if own == "" {
				return Wiring{}, fmt.Errorf("ForRoles names %q, and the job's roles are %q", name, roleNames(t.Job.Roles))
			}
			alias := cmp.Or(roles[name], own)
			if view.outer[strings.ToLower(alias)] != "" {
				return Wiring{}, fmt.Errorf("ForRoles gives two roles the name %q", alias)
			}
			view.inner[own] = alias
			view.outer[strings.ToLower(alias)] = own
		}
		wiring, err := plugin.Wire(view.topology(t))
		return view.wiring(wiring), err
	})
}

// A roleView translates between a job's roles and those that one plugin sees.
type roleView struct {
	// inner has the plugin's name for each role that it sees. Outer is the inverse, with keys in lower case.
	inner, outer map[string]string
}

func (v roleView) topology(t Topology) Topology {
	whole := t.Job
	t.Job.Roles = nil
	t.Job.realNames = map[string]string{}
	t.Job.Status.ReplicaStatuses = map[string]status.Replicas{}
	t.Job.Status.Subdomain, t.Job.Status.ServicePerReplica = whole.addressing()
	for _, role := range whole.Roles {
		if alias, seen := v.inner[role.Name]; seen {
			t.Job.realNames[strings.ToLower(alias)] = whole.inNames(role.Name)
			t.Job.Status.ReplicaStatuses[alias] = whole.Status.ReplicaStatuses[role.Name]
			role.Path = role.path()
			role.Name = alias
			t.Job.Roles = append(t.Job.Roles, role)
		}
	}

	children, incidents := t.Children, t.Incidents
	t.Children, t.Incidents = nil, nil
	for _, child := range children {
		child.Role = v.inner[child.Role]
		if child.Role != "" {
			t.Children = append(t.Children, child)
		}
	}
	for _, incident := range incidents {
		incident.Role = v.inner[incident.Role]
		if incident.Role != "" {
			t.Incidents = append(t.Incidents, incident)
		}
	}
	return t
}

func (v roleView) wiring(inner Wiring) Wiring {
	outer := inner
	if inner.Edit != nil {
		outer.Edit = func(d Draft) {
			d.Role = v.inner[d.Role]
			if d.Role != "" {
				inner.Edit(d)
			}
		}
	}
	outer.Outdated = forChildren(v, inner.Outdated)
	outer.Annotate = forChildren(v, inner.Annotate)

	outer.Waits = nil
	for _, wait := range inner.Waits {
		var roles []string
		for _, alias := range slices.Sorted(maps.Keys(v.outer)) {
			if check.SelectsRole(wait.Roles, alias) {
				roles = append(roles, v.outer[alias])
			}
		}
		wait.Roles = roles
		if len(roles) > 0 {
			outer.Waits = append(outer.Waits, wait)
		}
	}
	outer.Resources = slices.Clone(inner.Resources)
	for i, resource := range outer.Resources {
		if resource.Replica != nil {
			outer.Resources[i].Replica = &Replica{Role: v.outer[strings.ToLower(resource.Replica.Role)], Index: resource.Replica.Index}
		}
	}
	return outer
}

// forChildren returns a function that gives the zero value for a child that the plugin does not see.
func forChildren[T any](v roleView, function func(Child) T) func(Child) T {
	if function == nil {
		return nil
	}
	return func(child Child) (result T) {
		child.Role = v.inner[child.Role]
		if child.Role != "" {
			result = function(child)
		}
		return result
	}
}
