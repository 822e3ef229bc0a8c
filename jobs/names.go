package jobs

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/jobkit/jobkit/internal/indexset"
)

// The label keys, after the prefix. They are stored, so they never change.
const (
	labelOperator = "/operator-name"
	labelJob      = "/job-name"
	labelRole     = "/replica-type"
	labelIndex    = "/replica-index"
	labelLeader   = "/job-role"
	labelAttempt  = "/attempt"
)

// Replica identifies a child to be made.
type Replica struct {
	// Role and Index say which replica it is.
	Role  string
	Index int32
	// Attempt is the index's attempt, as [status.Job.Attempt] gives it.
	Attempt int32
	// Suspended asks for a child that is suspended in place.
	Suspended bool
}

// ChildName is JOB-ROLE-INDEX, or JOB-ROLE for an unindexed role.
func (j Job) ChildName(role string, index int32) string {
	name := j.Owner.Name + "-" + j.inNames(role)
	if findRole(j.Roles, role).Unindexed {
		return name
	}
	return name + "-" + strconv.Itoa(int(j.ranks[j.inNames(role)].IndexOf(index)))
}

// ParseChildName undoes [Job.ChildName]. The role need not be in the spec any more.
func (j Job) ParseChildName(name string) (role string, index int32, ok bool) {
	rest, ok := strings.CutPrefix(name, j.Owner.Name)
	rest, dashed := strings.CutPrefix(rest, "-")
	if !ok || !dashed {
		return "", 0, false
	}
	if known := findRole(j.Roles, rest); known.Unindexed {
		return known.Name, 0, true
	}
	dash := strings.LastIndexByte(rest, '-')
	index, ok = indexset.Number(rest[dash+1:], maxReplicas)
	if dash <= 0 || !ok {
		return "", 0, false
	}
	return cmp.Or(findRole(j.Roles, rest[:dash]).Name, rest[:dash]), index, true
}

// Selector is the labels that every child and supporting object of the job has.
func (j Job) Selector() map[string]string {
	if j.RunAs != nil && j.RunAs.JobLabel != "" {
		return map[string]string{j.RunAs.JobLabel: j.Owner.Name}
	}
	return map[string]string{
		j.label(labelOperator): j.operatorName(),
		j.label(labelJob):      j.Owner.Name,
	}
}

// RoleSelector is the labels that every pod of a role has.
func (j Job) RoleSelector(role string) map[string]string {
	key := j.label(labelRole)
	if j.RunAs != nil && j.RunAs.RoleLabel != "" {
		key = j.RunAs.RoleLabel
	}
	selector := j.Selector()
	selector[key] = j.inNames(role)
	return selector
}

// inNames is a role as children's names and labels have it.
func (j Job) inNames(role string) string {
	role = strings.ToLower(role)
	return cmp.Or(j.realNames[role], role)
}

// roleSelectorText is RoleSelector as a query, or empty where status has none.
func (j Job) roleSelectorText(role string) string {
	if j.Dialect.ReadsPhases || (j.RunAs != nil && j.RunAs.JobLabel != "") {
		return ""
	}
	return j.label(labelJob) + "=" + j.Owner.Name + "," + j.label(labelOperator) + "=" + j.operatorName() + "," + j.label(labelRole) + "=" + strings.ToLower(role)
}

func (j Job) operatorName() string {
	return cmp.Or(j.Dialect.OperatorName, strings.ToLower(j.Owner.Kind.Kind)+operatorSuffix)
}

const operatorSuffix = "-controller"

func (j Job) replicaSelector(role string, index int32) map[string]string {
	selector := j.RoleSelector(role)
	selector[j.label(labelRole)] = strings.ToLower(role)
	if known := findRole(j.Roles, role); !known.Unindexed {
		selector[j.label(labelIndex)] = strconv.Itoa(int(index + known.FirstIndexLabel))
	}
	return selector
}

func (j Job) label(suffix string) string {
	if known, isUsual := usualLabels[suffix]; isUsual && j.LabelPrefix == "" {
		return known
	}
	return cmp.Or(j.LabelPrefix, defaultPrefix) + suffix
}

// usualLabels spare each pod the making of its labels' keys.
var usualLabels = map[string]string{
	labelOperator: defaultPrefix + labelOperator,
	labelJob:      defaultPrefix + labelJob,
	labelRole:     defaultPrefix + labelRole,
	labelIndex:    defaultPrefix + labelIndex,
	labelAttempt:  defaultPrefix + labelAttempt,
}

const defaultPrefix = "training.kubeflow.org"

// labelValue looks a label up without putting its key on the heap.
func labelValue(labels map[string]string, prefix, suffix string) (value string, set bool) {
	var key [96]byte
	value, set = labels[string(append(append(key[:0], cmp.Or(prefix, defaultPrefix)...), suffix...))]
	return value, set
}
