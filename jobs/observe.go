package jobs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/internal/kinds"
	"github.com/jobkit/jobkit/internal/ledger"
)

// An observation is the first stage's result: the job as it is stored, with its children in place.
type observation struct {
	jobState
	// snapshot has its objects in order of name.
	snapshot Snapshot
	kind     ChildKind
	// strays are the children that fit no index, in order of name.
	strays []*Child
	// mistakes make the mode invalid.
	mistakes field.ErrorList
	// fault is the error of the operator's own code that makes the mode faulty.
	fault     error
	monitored monitored
	// stoppedInHold are the positions of the children that have ended during a hold.
	stoppedInHold sets.Set[int]
	// heldResults are the positions of the children whose result is only that of their processes.
	heldResults sets.Set[int]
	// declared are the positions of the children that still run, and that a monitor has given a result.
	declared sets.Set[int]
	// rollCallWait is how long a failure may still wait for the other supervisors, or zero.
	rollCallWait time.Duration
	// damage is why the stored status cannot be trusted, or nil.
	damage error
	// scaleDownNeedsLiveRead is set if an index was chosen to go because the snapshot lacks its child.
	scaleDownNeedsLiveRead bool
}

// observe validates the job, loads its ledger, places each child, and picks the mode.
// What an earlier run of the stages has found has a say in the mode too.
func observe(job Job, snapshot Snapshot, given premises) *observation {
	seen, edit := load(job, snapshot)
	seen.damage = cmp.Or(childKindChange(job), seen.damage)
	switch {
	case job.Status.Finished():
		seen.mode = modeFinished
	case seen.damage != nil:
		seen.mode = modeUnreadable
	case seen.blind():
		seen.mode = modeBlind
	case given.fault != nil || job.Unresolved != nil:
		seen.mode = modeFaulty
		seen.fault = given.fault
	default:
		seen.mistakes = append(validateJob(job), given.mistakes...)
		seen.mode = modeOf(job, seen.mistakes)
		if seen.mode == modeSuspended && given.mayHold {
			seen.mode = modeHolding
		}
	}

	switch {
	case seen.damage != nil:
		return withoutLedger(seen)
	case seen.mode.may().followSpec:
		seen.roles = setDesiredIndexes(edit, &seen.jobState)
		seen.scaleDownNeedsLiveRead = job.Overrides.ScaleDown != nil && edit.Any(lostAndUndesired)
	case seen.mode != modeFinished:
		guessDesiredIndexes(edit, job)
	default:
		edit.DesireStarted()
	}
	edit.RecordObserved()
	if seen.mode == modeRunning && !seen.readsFailed() {
		seen.monitored = runMonitors(seen, edit)
	}
	return seen
}

// blind reports whether the job's children could not be read.
func (o *observation) blind() bool { return o.snapshot.Unreadable[o.kind.Kind] != nil }

func modeOf(job Job, mistakes field.ErrorList) mode {
	switch {
	case len(mistakes) > 0:
		return modeInvalid
	case job.Policy.Suspend:
		return modeSuspended
	}
	return modeRunning
}

// load reads the stored status and puts each child at its index. The editor is that of
// the observation's ledger, in which no index is desired yet.
func load(job Job, snapshot Snapshot) (*observation, ledger.Editor) {
	roles := slices.Clone(job.Roles[:min(len(job.Roles), maxRoles)])
	shapes := make([]ledger.Shape, len(roles))
	sized := len(validateSizes(job)) == 0
	for i, role := range roles {
		shapes[i].Name = role.Name
		if sized {
			shapes[i].Capacity = role.Span()
		}
	}
	edit, damage := ledger.Load(job.Status, shapes)
	for i := len(roles); i < len(edit.Roles()); i++ {
		roles = append(roles, Role{Name: edit.Roles()[i].Name()})
	}

	snapshot.Children = withStandIns(job, snapshot)
	children, heldResults, rollCallWait := withProcessResults(job, childrenInLightOfEvents(job, snapshot), snapshot.Now)
	children, stoppedInHold := withoutResultsInHold(job.Status, children)
	snapshot.Children = withEarlyExitsFailed(job, withoutResultsIfUnresolved(job, children))
	var strays []*Child
	for i := range snapshot.Children {
		child := &snapshot.Children[i]
		if !edit.Place(child.Role, child.Index, i, summaryOf(child)) && !child.Gone {
			strays = append(strays, child)
		}
	}
	slices.SortFunc(strays, compareNames)
	snapshot.Children = withoutPriorRestarts(edit, job.Status, snapshot.Children)
	snapshot.Objects = slices.SortedFunc(slices.Values(snapshot.Objects), compareObjects)

	state := jobState{job: job, roles: roles, ledger: edit.Ledger, children: snapshot.Children, events: snapshot.Events, now: snapshot.Now}
	state.kept = loadKept(&state)
	seen := &observation{jobState: state, snapshot: snapshot, kind: job.ChildKind(), strays: strays, damage: damage}
	seen.stoppedInHold = stoppedInHold
	seen.heldResults = heldResults
	seen.rollCallWait = rollCallWait
	return seen, edit
}

// withoutResultsIfUnresolved keeps a success from being recorded on a view that may name the
// wrong main container.
func withoutResultsIfUnresolved(job Job, children []Child) []Child {
	if job.Unresolved == nil || job.Status.Finished() {
		return children
	}
	children = slices.Clone(children)
	for i := range children {
		children[i].Result = nil
	}
	return children
}

func summaryOf(child *Child) ledger.Child {
	return ledger.Child{
		Attempt:   child.Attempt,
		Damaged:   child.Damage != "",
		Ready:     child.Ready && !child.Deleting,
		Suspended: child.Suspended && !child.Deleting,
		Active:    child.Active && !child.Gone,
		Deleting:  child.Deleting || child.Gone,
		Succeeded: child.Result != nil && child.Result.Outcome == Success,
		Incident:  child.Result != nil && child.Result.Outcome != Success,
		Troubled:  child.Restarts > 0 || child.nodeFailed() || child.Unmarked,
	}
}

// withoutLedger returns the observation with every child a stray, because the stored
// status cannot say which of them are current.
func withoutLedger(seen *observation) *observation {
	bare := *seen
	bare.ledger = &ledger.Ledger{}
	bare.roles = nil
	bare.kept = nil
	bare.strays = make([]*Child, len(seen.children))
	for i := range seen.children {
		bare.strays[i] = &seen.children[i]
	}
	slices.SortFunc(bare.strays, compareNames)
	return &bare
}

// childKindChange refuses a change of the kind of child in a job that has started,
// whose old children would then no longer be seen.
func childKindChange(job Job) error {
	was, is := job.Status.ChildKind, kinds.Format(job.ChildKind().Kind)
	started := job.Status.StartTime != nil || job.Status.Total().Active > 0
	if was == "" || was == is || !started {
		return nil
	}
	return fmt.Errorf("the job's children are of kind %s and cannot become %s: undo that change", was, is)
}

func compareNames(a, b *Child) int { return strings.Compare(a.name(), b.name()) }

func compareObjects(a, b Object) int {
	return cmp.Or(cmp.Compare(a.GetName(), b.GetName()), cmp.Compare(kindOf(a).Kind, kindOf(b).Kind), cmp.Compare(a.GetUID(), b.GetUID()))
}
