package jobs

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/jobkit/jobkit/internal/guard"
	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/jobs/policy"
)

// A Monitor finds replicas that have failed though their pods do not show it, as in a hang.
// Each finding is an ordinary incident: failure rules, limits and backoff apply, and it is counted once.
type Monitor interface {
	// Check is called before anything is decided, on a valid job that is neither suspended nor
	// finished. It must be a pure function. It sees the findings of the monitors before it as results. To remember something, pair it with a plugin that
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
	// Node is where the trouble is, for a replica that runs on several.
	Node string
	// Disruption says that it is not the program's fault, as with a broken GPU.
	Disruption bool
	// PodIsSound lets a restart in place keep the pod, as after a hang.
	PodIsSound bool
	// ExplainsCrash has it stand in for a crash that only the pod's supervisor has reported.
	ExplainsCrash bool
	// Since is when the trouble began, if that was before it was found. Time is lost from then on.
	Since time.Time
	// Rank is the global rank at fault, if that is known. Certainty says whether the replica is the cause at all.
	Rank      *int32
	Certainty policy.Certainty
}

// monitored is how a pass's monitors have fared.
type monitored struct {
	wait time.Duration
	err  error
}

// allMonitors are the job's own, between those that its policy and its snapshot call for. A hang
// is looked for last, because any other finding would explain it.
func allMonitors(job Job, snapshot Snapshot) []Monitor {
	var monitors []Monitor
	if job.Policy.AvoidNodes != nil {
		monitors = append(monitors, MonitorFunc(findUnhealthyNodes))
	}
	if len(snapshot.DeadNodes) > 0 {
		monitors = append(monitors, MonitorFunc(findDeadNodes))
	}
	monitors = append(monitors, job.Monitors...)
	if job.Policy.ProgressDeadlineSeconds != nil && job.Supervisor != nil {
		monitors = append(monitors, job.Supervisor)
	}
	return monitors
}

// runMonitors gives each replica that a monitor declares failed its finding.
func runMonitors(seen *reading) (result monitored) {
	var before *stepped
	for _, monitor := range allMonitors(seen.job, seen.snapshot) {
		if before == nil {
			before = survey(seen)
		}
		var findings Findings
		err := guard.Call(func() (err error) {
			findings, err = monitor.Check(topologyOf(seen, before))
			return err
		})
		if err != nil {
			result.err = cmp.Or(result.err, fmt.Errorf("monitoring %s/%s: %w", seen.job.Owner.Namespace, seen.job.Owner.Name, err))
			continue
		}
		result.wait = limits.Sooner(result.wait, findings.RequeueAfter)
		if len(findings.Failed) > 0 {
			declare(seen, before, findings.Failed)
			before = nil // the next monitor sees these findings
		}
	}
	return result
}

// survey shows the children before anything is decided.
func survey(seen *reading) *stepped {
	spec := seen.spec
	spec.Overrides = overridesOf(seen, func(error) {})
	view, _ := lifecycle.Survey(spec, seen.state, seen.replicas, seen.snapshot.Now) // the step reports the same damage
	return viewed(seen, view)
}

// declare gives the replicas their findings. The first about a replica stands.
func declare(seen *reading, before *stepped, findings []Finding) {
	byName := map[string]Finding{}
	for _, finding := range slices.Backward(findings) {
		if before.out.Wants(finding.Role, finding.Index) {
			byName[seen.job.ChildName(finding.Role, finding.Index)] = finding
		}
	}
	for m := range before.members() {
		f, found := byName[seen.job.ChildName(m.Role, m.Index)]
		if replica := &seen.replicas[m.Position]; found && replica.Finding == nil {
			replica.Finding = &lifecycle.Finding{
				Reason: f.Reason, Message: f.Message, Disruption: f.Disruption, PodIsSound: f.PodIsSound, ExplainsCrash: f.ExplainsCrash,
				Node: f.Node, Since: f.Since, Rank: f.Rank, Certainty: f.Certainty,
			}
		}
	}
}
