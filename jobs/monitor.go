package jobs

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/jobkit/jobkit/internal/guard"
	"github.com/jobkit/jobkit/internal/ledger"
	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/internal/text"
	"github.com/jobkit/jobkit/jobs/policy"
)

// A Monitor finds replicas that have failed though their pods do not show it, as in a hang.
// Each finding is an ordinary incident: failure rules, limits and backoff apply, and it is counted once.
type Monitor interface {
	// Check is called before anything is decided, on a valid job that is neither suspended nor
	// finished. It must be a pure function. To remember something, pair it with a plugin that
	// returns Memory. An error or a panic stalls the job, which carries on without the findings.
	Check(Topology) (Findings, error)
}

// MonitorFunc makes a function a Monitor.
type MonitorFunc func(Topology) (Findings, error)

// Check calls f.
func (f MonitorFunc) Check(t Topology) (Findings, error) { return f(t) }

// Findings are what a monitor has found.
type Findings struct {
	// Failed are the replicas to give up on. One whose child is missing or has ended is ignored.
	Failed []Finding
	// RequeueAfter asks for another pass, such as when a time limit will have passed.
	RequeueAfter time.Duration
}

// Finding declares that one replica has failed.
type Finding struct {
	// Role and Index say which replica it is.
	Role  string
	Index int32
	// Reason is in CamelCase, and is what a failure rule's Reasons match. Message says more.
	Reason, Message string
	// Disruption says that it is not the program's fault, as with a broken GPU.
	Disruption bool
}

// monitored is what a pass's monitors have found.
type monitored struct {
	// found is set if some replica has been declared failed.
	found bool
	wait  time.Duration
	err   error
}

// runMonitors gives each child that a monitor declares failed its result. The editor is that
// of the observation's ledger.
func runMonitors(seen *observation, edit ledger.Editor) (result monitored) {
	policy := seen.job.Policy
	if len(seen.job.Monitors) == 0 && policy.AvoidNodes == nil && policy.ProgressDeadlineSeconds == nil && len(seen.snapshot.DeadNodes) == 0 {
		return result
	}
	t := topologyOf(&seen.jobState, seen.snapshot, nil)
	seen.children = slices.Clone(seen.children)
	seen.declared = sets.New[int]()
	if policy.AvoidNodes != nil {
		result.found = leaveUnhealthyNodes(seen, edit)
	}
	if len(seen.snapshot.DeadNodes) > 0 {
		result.found = leaveDeadNodes(seen, edit) || result.found
	}
	for _, monitor := range seen.job.Monitors {
		var findings Findings
		err := guard.Call(func() (err error) {
			findings, err = monitor.Check(t)
			return err
		})
		if err != nil {
			result.err = cmp.Or(result.err, fmt.Errorf("monitoring %s/%s: %w", seen.job.Owner.Namespace, seen.job.Owner.Name, err))
			continue
		}
		result.wait = limits.Sooner(result.wait, findings.RequeueAfter)
		for _, finding := range findings.Failed {
			result.found = declare(seen, edit, finding) || result.found
		}
	}
	if policy.ProgressDeadlineSeconds != nil {
		hang := findHang(seen, edit)
		result.found = result.found || hang.found
		result.wait = limits.Sooner(result.wait, hang.wait)
	}
	return result
}

func declare(seen *observation, edit ledger.Editor, finding Finding) (declared bool) {
	if finding.Index < 0 || !seen.desires(finding.Role, finding.Index) {
		return false
	}
	at := place{seen.ledger.Find(finding.Role), finding.Index}
	slot := seen.slot(at)
	if !slot.Created() || !slot.HasValidChild() || seen.child(slot).Result != nil {
		return false
	}
	child := seen.child(slot)
	child.Ready = false
	child.Result = &Result{Outcome: Failure, Time: seen.now, Reason: text.Reason(finding.Reason), Message: finding.Message, Node: child.Node}
	if finding.Disruption {
		child.Result.Outcome = Disruption
	}
	seen.declared.Insert(slot.Position())
	edit.Revise(at.role, at.index, summaryOf(child))
	return true
}

// retireDeclared is for the pass in which a job fails. It retires the children that were declared
// failed, whose programs would otherwise run on. After a hang, that is every child that runs.
func retireDeclared(edit ledger.Editor, found assessment) {
	seen := found.seen
	if len(seen.declared) == 0 {
		return
	}
	hung := slices.ContainsFunc(found.causes, func(cause policy.Incident) bool { return cause.Result.Reason == policy.ReasonNoProgress })
	for at, slot := range seen.slotsWhere(isUnfinished) {
		if seen.declared.Has(slot.Position()) || (hung && seen.child(slot).Result == nil) {
			edit.Retire(at.role, at.index, time.Time{})
		}
	}
}
