package jobstest

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/jobkit/jobkit/jobs"
)

// The verbs that [Forbid] takes.
const (
	verbList   = "list"
	verbCreate = "create"
	verbUpdate = "update"
	verbDelete = "delete"
)

// kindName matches a kind, and not its plural.
var kindName = regexp.MustCompile(`^[A-Z]\w*([^s]|ss|Endpoints)$`)

// A ban is a call that the API server refuses.
type ban struct{ verb, target string }

// Forbid has the API server refuse the job's controller a call, as a policy does,
// until [Allow]. The verb is "list", "create", "update" or "delete". The
// target is a kind, such as "ConfigMap", or for a write it may be a child, such as "worker-1".
// To forbid a call before the job's first pass, call the step on what [Cluster.Submit] returns.
func Forbid(verb, target string) Step {
	return func(run *Run) error {
		if verbs := []string{verbList, verbCreate, verbUpdate, verbDelete}; !slices.Contains(verbs, verb) {
			return fmt.Errorf("the verb %q must be one of %q", verb, verbs)
		}
		_, _, isChild := run.job.ParseChildName(run.job.Owner.Name + "-" + target)
		isChild = isChild && verb != verbList && !strings.HasPrefix(target, run.job.Owner.Name+"-")
		if isKind := kindName.MatchString(target); !isKind && !isChild {
			return fmt.Errorf(`the target %q must be a kind, such as "Pod", or for a write a child, such as "worker-1"`, target)
		}
		run.cluster.note(run, "forbidden to "+verb+" "+target)
		run.bans = append(run.bans, ban{verb, target})
		run.due = true
		return nil
	}
}

// Allow ends every [Forbid]. As on a real cluster, the controller finds out when it next tries.
func Allow() Step {
	return func(run *Run) error {
		if len(run.bans) > 0 {
			run.cluster.note(run, "nothing is forbidden")
		}
		run.bans = nil
		return nil
	}
}

// refusal is the API server's answer to a call that is forbidden, or nil.
func (r *Run) refusal(verb string, ref jobs.Ref) error {
	for _, ban := range r.bans {
		if ban.verb == verb && (ban.target == ref.Kind.Kind || (ban.target == r.short(ref.Name) && r.job.HasChildKind(ref.Kind))) {
			return apierrors.NewForbidden(resourceOf(ref.Kind), ref.Name, errors.New("a policy refuses that"))
		}
	}
	return nil
}

// Unlabel takes a label off a child. The key may be given without its prefix, as "job-name".
func Unlabel(child, key string) Step {
	return func(run *Run) error {
		r, err := run.child(child)
		if err != nil {
			return err
		}
		if !run.cluster.unlabel(r, key) {
			return fmt.Errorf("%s has no label %q", child, key)
		}
		return nil
	}
}

func (c *Cluster) unlabel(r *record, key string) (had bool) {
	labels := maps.Clone(r.object.GetLabels())
	maps.DeleteFunc(labels, func(own, _ string) bool { return own == key || strings.HasSuffix(own, "/"+key) })
	if len(labels) == len(r.object.GetLabels()) {
		return false
	}
	object := shallowCopy(r.object)
	object.SetLabels(labels)
	r.stripped = true
	c.noteObject(r.run, "took the label "+key+" off", r)
	c.put(r, object)
	return true
}

// Orphan takes a child's owner reference away, as a restore from a backup does. One that
// has lost the job's labels too is nobody's, and so is lost.
func Orphan(child string) Step {
	return func(run *Run) error {
		r, err := run.child(child)
		if err == nil {
			run.cluster.orphan(r)
		}
		return err
	}
}

func (c *Cluster) orphan(r *record) {
	object := shallowCopy(r.object)
	object.SetOwnerReferences(nil)
	c.noteObject(r.run, "took the owner off", r)
	c.put(r, object)
}
