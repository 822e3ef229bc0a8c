package jobs

import (
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobkit/jobkit/internal/apiobject"
)

// A Role allows exec into pods by name, and anybody may take the name of a pod that has gone.
// So such a Role must follow the job's pods even in a pass that runs no plugin.

// opensChildren reports whether an object is a Role that allows exec into some of the job's children.
func opensChildren(job Job, object Object) bool {
	role, isRole := object.(*rbacv1.Role)
	return isRole && slices.ContainsFunc(role.Rules, func(rule rbacv1.PolicyRule) bool {
		return allowsExec(rule) && slices.ContainsFunc(rule.ResourceNames, job.isChildName)
	})
}

func allowsExec(rule rbacv1.PolicyRule) bool { return slices.Contains(rule.Resources, "pods/exec") }

// isChildName goes by the job's name alone, because an invalid spec may have lost its roles.
func (j Job) isChildName(name string) bool { return strings.HasPrefix(name, j.Owner.Name+"-") }

// listExecWithdrawals lists the updates that take the names of missing children out of the job's Roles.
func listExecWithdrawals(seen *reading) []Update {
	var updates []Update
	for _, object := range seen.snapshot.Objects {
		if seen.blind() || !seen.job.Owner.Controls(object) || !opensChildren(seen.job, object) {
			continue
		}
		present := sets.New[string]()
		for i := range seen.children {
			if child := &seen.children[i]; !child.Gone {
				present.Insert(child.name())
			}
		}
		missing := func(name string) bool { return seen.job.isChildName(name) && !present.Has(name) }
		if narrowed := withoutExecInto(object.(*rbacv1.Role), missing); !apiobject.Same(object, narrowed) {
			updates = append(updates, Update{Old: object, New: narrowed})
		}
	}
	return updates
}

func withoutExecInto(role *rbacv1.Role, missing func(pod string) bool) *rbacv1.Role {
	narrowed := role.DeepCopy()
	narrowed.Rules = nil
	for _, rule := range role.Rules {
		if allowsExec(rule) && len(rule.ResourceNames) > 0 {
			rule.ResourceNames = slices.DeleteFunc(slices.Clone(rule.ResourceNames), missing)
			if len(rule.ResourceNames) == 0 {
				continue // a rule with no names would allow every pod
			}
		}
		narrowed.Rules = append(narrowed.Rules, rule)
	}
	return narrowed
}
