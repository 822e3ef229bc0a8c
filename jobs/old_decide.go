//go:build olddecide

package jobs

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilerrors "k8s.io/apimachinery/pkg/util/errors"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/indexset"
	"github.com/jobkit/jobkit/internal/kinds"
	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/internal/names"
	"github.com/jobkit/jobkit/internal/text"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/status"
)

// This file is the released Decide. With the tag olddecide, every call of Decide in any
// test is held against it.

func init() { compareWithOld = compare }

func compare(job Job, snapshot Snapshot, plan Plan, err error) {
	old, oldErr := oldDecide(job, snapshot)
	plan.More, plan.NextTimer = false, 0
	byName := func(a, b Deletion) bool { return a.Kind.Kind+a.Name < b.Kind.Kind+b.Name }
	if fmt.Sprint(err) == fmt.Sprint(oldErr) && reflect.DeepEqual(old, plan) {
		return
	}
	diff := gocmp.Diff(old, plan, cmpopts.IgnoreFields(Resource{}, "Fill", "Generate"), cmpopts.SortSlices(byName))
	if diff != "" || fmt.Sprint(err) != fmt.Sprint(oldErr) {
		panic(fmt.Sprint("the plans differ: ", oldErr, err, diff))
	}
}

func oldBackoff(incidents int32) time.Duration {
	if incidents < 2 {
		return 0
	}
	return min(time.Second<<min(incidents-2, 16), 5*time.Minute)
}

func oldPastLimit(limit *int32, count int32) bool { return limit != nil && count > *limit }

func oldRestartsReach(limit *int32, restarts int64) bool {
	return limit != nil && restarts > 0 && restarts >= int64(*limit)
}

func (p *oldPass) restartLimit() *oldEnding {
	limit := p.job.Policy.BackoffLimit
	if limit == nil {
		return nil
	}
	var worst *Child
	var restarts int64
	for b, index := range p.oldLedger.members() {
		if child := p.oldLedger.sound(&b.slots[index]); child != nil && b.slots[index].seen.restarted {
			restarts += int64(child.Restarts)
			if worst == nil || child.Restarts > worst.Restarts {
				worst = child
			}
		}
	}
	if !oldRestartsReach(limit, restarts) {
		return nil
	}
	message := worst.Object.GetName() + " keeps failing"
	if worst.Waiting != "" {
		message += " (" + worst.Waiting + ")"
	}
	return &oldEnding{p.now, status.ReasonBackoffLimitExceeded, fmt.Sprintf("%s; container restarts (%d) reach the backoff limit of %d", message, restarts, *limit)}
}

func (p *oldPass) lengthenStreak() {
	streak := status.Streak{Length: 1, LastTime: p.wholeNow()}
	if old := p.job.Status.Streak; old != nil && p.now.Sub(old.LastTime.Time) < calm {
		streak.Length += min(max(old.Length, 0), limits.Count)
	}
	p.job.Status.Streak = &streak
}

func (p *oldPass) retryTime(attempt int32) int64 {
	backoff := p.job.Overrides.Backoff
	if backoff == nil {
		backoff = oldBackoff
	}
	wait := backoff(min(attempt, p.job.Status.Streak.Length))
	if wait <= 0 {
		return 0
	}
	return p.now.Add(wait + time.Second - 1).Unix()
}

func (p *oldPass) wholeNow() metav1.Time { return metav1.NewTime(p.now.Truncate(time.Second)) }

func oldDescribe(r *Result, name string) string {
	verb := " failed"
	if r.Outcome == Disruption {
		verb = " was disrupted"
	}
	message := name + verb
	if len(r.Exits) > 0 && r.Outcome == Failure {
		message += fmt.Sprintf(": container %s exited with code %d", r.Exits[0].Container, r.Exits[0].Code)
	}
	if cause := oldQuote(r.Reason, r.Message); cause != "" {
		message += " (" + cause + ")"
	}
	return message
}

func oldCleaning(policy RunPolicy, s status.Job) func(*Child) bool {
	all, live := policy.CleanPodPolicy == CleanAll, policy.CleanPodPolicy == CleanRunning
	switch s.Condition(status.Failed).Reason {
	case status.ReasonBackoffLimitExceeded, status.ReasonDisruptionLimitExceeded, status.ReasonDeadlineExceeded, status.ReasonStartupDeadlineExceeded:
		live = true
	}
	finished := s.Finished()
	return func(child *Child) bool { return finished && !child.Deleting && (all || (live && !child.Ended)) }
}

func (p *oldPass) finish() {
	s := &p.job.Status
	if s.CompletionTime == nil {
		s.CompletionTime = new(s.Condition(s.State()).LastTransitionTime)
		if s.CompletionTime.IsZero() {
			s.CompletionTime = new(p.wholeNow())
		}
	}
	p.plan.RequeueAfter = 0
	p.oldLedger.enrolKnown()
	p.oldLedger.note()

	clean := oldCleaning(p.job.Policy, *s)
	for b, index := range p.oldLedger.all() {
		oldSlot := &b.slots[index]
		oldSlot.notBefore, b.draining = 0, false
		if child := p.oldLedger.sound(oldSlot); child != nil && oldSlot.created && child.Result != nil && child.Result.Outcome == Failure {
			oldSlot.created, oldSlot.failed = false, true
			b.failed++
		}
		if child := oldSlot.child; child != nil && (clean(child) || (!child.Ended && p.oldLedger.current(oldSlot) == nil)) {
			p.deleteChild(child)
		}
	}
	for _, child := range p.oldLedger.strays {
		if clean(child) {
			p.deleteChild(child)
		}
	}
	p.forceDelete()
	p.deleteTransient(nil)
	p.deleteServices()

	past, wait := oldPastTTL(p.job.Policy, *s, p.now)
	p.plan.DeleteJob = past
	p.wakeIn(wait)
}

func (p *oldPass) deleteServices() {
	policy := p.job.Policy.CleanPodPolicy
	alive := slices.ContainsFunc(p.snapshot.Children, func(c Child) bool { return !c.Ended })
	if p.job.NoDNS || alive || (policy != CleanRunning && policy != CleanAll) {
		return
	}
	for _, object := range p.snapshot.Objects {
		if kindOf(object) == serviceKind {
			p.deleteObject(object)
		}
	}
}

func oldPastDeadline(policy RunPolicy, s status.Job, now time.Time) (past bool, wait time.Duration) {
	if policy.Suspend || s.Finished() {
		return false, 0
	}
	return oldElapsed(s.StartTime, policy.ActiveDeadlineSeconds, now)
}

func oldPastTTL(policy RunPolicy, s status.Job, now time.Time) (past bool, wait time.Duration) {
	if !s.Finished() || policy.TTLSecondsAfterFinished == nil {
		return false, 0
	}
	return oldElapsed(s.CompletionTime, new(int64(*policy.TTLSecondsAfterFinished)), now)
}

func oldElapsed(since *metav1.Time, limit *int64, now time.Time) (past bool, wait time.Duration) {
	if since == nil || limit == nil || *limit < 0 {
		return false, 0
	}
	wait = since.Add(oldSeconds(*limit)).Sub(now)
	return wait <= 0, max(wait, 0)
}

func oldSeconds(n int64) time.Duration { return time.Duration(min(n, 100*365*24*3600)) * time.Second }

func (p *oldPass) deadline() *oldEnding {
	limit := p.job.Policy.ActiveDeadlineSeconds
	past, wait := oldPastDeadline(p.job.Policy, p.job.Status, p.now)
	if p.wakeIn(wait); !past || *limit == 0 {
		return nil
	}
	return &oldEnding{p.job.Status.StartTime.Add(oldSeconds(*limit)), status.ReasonDeadlineExceeded,
		fmt.Sprintf("the job was active for longer than its deadline of %s", oldSeconds(*limit))}
}

func (p *oldPass) startupDeadline() *oldEnding {
	s, limit := p.job.Status, p.job.Policy.StartupDeadlineSeconds
	if s.RunningTime != nil || s.Is(status.Running) || p.job.Policy.Suspend || p.running() {
		return nil
	}
	past, wait := oldElapsed(s.StartTime, limit, p.now)
	if p.wakeIn(wait); !past {
		return nil
	}
	message := fmt.Sprintf("the job was not running within %s", oldSeconds(*limit))
	for _, why := range []string{p.childWaiting(), s.Condition(status.Stalled).Message, s.Condition(status.Reconciling).Message} {
		if why != "" {
			message += ": " + why
			break
		}
	}
	return &oldEnding{s.StartTime.Add(oldSeconds(*limit)), status.ReasonStartupDeadlineExceeded, message}
}

func oldDecide(job Job, snapshot Snapshot) (Plan, error) {
	if !job.Managed() {
		return Plan{Status: job.Status}, nil
	}
	if i := slices.IndexFunc(snapshot.Objects, lacksKindOrName); i >= 0 {
		return Plan{}, fmt.Errorf("the snapshot's object %d, a %T, needs its kind and name set", i, snapshot.Objects[i])
	}
	snapshot.Objects = slices.SortedFunc(slices.Values(snapshot.Objects), func(a, b Object) int {
		return cmp.Or(cmp.Compare(a.GetName(), b.GetName()), cmp.Compare(kindOf(a).Kind, kindOf(b).Kind), cmp.Compare(a.GetUID(), b.GetUID()))
	})
	p := oldNewPass(job, snapshot)
	switch {
	case job.Status.Finished():
		p.finishReadable()
	case p.unreadable != nil:
		p.enter(status.Stalled, status.ReasonDamagedStatus, p.unreadable.Error())
	default:
		errs := validateJob(job)
		if len(errs) == 0 {
			errs = p.advance()
		}
		if len(errs) > 0 {
			p = oldNewPass(job, snapshot)
			p.hold(errs)
		}
	}
	return p.result()
}

type oldPass struct {
	job       Job
	stored    status.Job
	snapshot  Snapshot
	now       time.Time
	kind      ChildKind
	oldLedger *oldLedger

	unreadable error
	owned      map[Ref]Object
	wirings    []Wiring

	plan    Plan
	writes  int
	problem *Problem
	err     error

	needLive bool

	restarted bool

	unsupported bool
}

func oldNewPass(job Job, snapshot Snapshot) *oldPass {
	p := &oldPass{job: job, stored: job.Status, snapshot: snapshot, now: snapshot.Now, kind: job.ChildKind()}
	p.job.Status.ObservedGeneration = job.Owner.Generation
	p.oldLedger, p.unreadable = oldUnpack(job, snapshot.Children)
	if was, is := job.Status.ChildKind, kinds.Format(p.kind.Kind); was != "" && was != is && (job.Status.StartTime != nil || job.Status.Total().Active > 0) {
		p.unreadable = fmt.Errorf("the job's children are of kind %s and cannot become %s: undo that change", was, is)
	}
	p.owned = make(map[Ref]Object, len(snapshot.Objects))
	for _, object := range snapshot.Objects {
		if job.Owner.Controls(object) {
			p.owned[refOf(object)] = object
		}
	}
	return p
}

func (p *oldPass) advance() field.ErrorList {
	if !p.job.Status.Is(status.Created) {
		p.begin(p.reason(status.Created))
	}
	p.oldLedger.enrol(p.job)
	p.needLive = p.job.Overrides.ScaleDown != nil && p.oldLedger.doubtsVictims()
	p.pinAddressing()
	p.job.Status.ChildKind = kinds.Format(p.kind.Kind)
	p.oldLedger.scaleDown()
	p.oldLedger.note()
	if p.judge(); p.job.Status.Finished() {
		p.finish()
		return nil
	}

	suspended := p.job.Policy.Suspend
	if suspended {
		p.suspend()
	} else {
		if p.job.Status.Is(status.Suspended) {
			p.begin(p.reason(resumed))
		}
		p.openGates()
	}
	p.drain()
	p.expireDelays()

	p.job.Status.ReplicaStatuses = p.oldLedger.pack(p.job)
	var errs field.ErrorList
	if p.wirings, errs, p.err = oldWire(p.topology()); len(errs) > 0 || p.err != nil {
		return errs
	}
	p.replaceOutdated()
	p.deleteRetired()
	p.forceDelete()
	if !suspended {
		p.planServices()
	}
	p.planResources()
	p.launch()

	if !suspended {
		p.reportState()
		p.deadline()
		p.startupDeadline()
	}
	p.reportWait()
	p.reportWarnings()
	for _, wiring := range p.wirings {
		p.wakeIn(wiring.RequeueAfter)
	}
	return nil
}

func (p *oldPass) hold(errs field.ErrorList) {
	if len(validateSizes(p.job)) == 0 && p.job.Overrides.ScaleDown == nil {
		for i := range p.oldLedger.books {
			b := &p.oldLedger.books[i]
			for index := range b.role.Members() {
				b.at(index).member = b.listed
			}
		}
	}
	p.oldLedger.enrolKnown()
	p.oldLedger.note()

	deadline := p.deadline()
	at, succeeded := p.oldLedger.succeeded(p.job.Policy, p.now)
	troubled := slices.ContainsFunc(p.snapshot.Children, func(c Child) bool { return c.Result != nil && c.Result.Outcome != Success })
	switch {
	case succeeded && !troubled && (deadline == nil || at.Before(deadline.time)):
		p.succeed()
	case deadline != nil:
		p.enter(status.Failed, deadline.reason, deadline.message)
	case p.job.Policy.Suspend && p.job.Status.Is(status.Created):
		p.suspend()
		p.deleteTransient(nil)
	}
	if p.job.Status.Finished() {
		p.finish()
		return
	}
	p.deleteRetired()
	p.enter(status.Stalled, status.ReasonInvalidSpec, errs[:min(len(errs), 20)].ToAggregate().Error())
}

func (p *oldPass) finishReadable() {
	if p.unreadable != nil {
		p.oldLedger = &oldLedger{}
		for i := range p.snapshot.Children {
			p.oldLedger.strays = append(p.oldLedger.strays, &p.snapshot.Children[i])
		}
	}
	p.finish()
}

func (p *oldPass) result() (Plan, error) {
	switch {
	case p.err != nil:
		return Plan{}, p.err
	case p.needLive && !p.snapshot.Live:
		return Plan{NeedLive: true, Status: p.stored}, nil
	}
	if p.unreadable == nil {
		p.job.Status.ReplicaStatuses = p.oldLedger.pack(p.job)
	}
	p.plan.Status = p.job.Status
	p.plan.Events = p.events()
	return p.plan, nil
}

func oldJudge(job Job, child Child) Verdict {
	result := child.Result
	if result == nil || result.Outcome == Success {
		return Verdict{}
	}
	atFault := result.Outcome == Failure
	for i, rule := range job.Policy.FailureRules {
		if oldMatches(rule, child.Role, result) {
			return Verdict{Action: rule.Action, Counted: ptr.Deref(rule.Counted, atFault), Rule: cmp.Or(rule.Name, strconv.Itoa(i))}
		}
	}

	action := job.Policy.OnFailure
	switch policy := job.Role(child.Role).restartPolicy(); {
	case !atFault && action == FailJob:
		action = RestartReplica
	case action != "":
	case atFault && policy == RestartNever,
		atFault && policy == RestartExitCode && len(result.Exits) > 0 && result.Exits[0].Code < 128:
		action = FailJob
	default:
		action = RestartReplica
	}
	return Verdict{Action: action, Counted: atFault}
}

func oldMatches(r FailureRule, role string, result *Result) bool {
	found := func(pattern string) bool {
		matched, err := regexp.MatchString(pattern, result.Message)
		return err == nil && matched
	}
	return r.Disruption == (result.Outcome == Disruption) && names.Selects(r.Roles, role) && oldMatchesExit(r, result.Exits) &&
		(len(r.Reasons) == 0 || slices.Contains(r.Reasons, result.Reason)) &&
		(len(r.MessagePatterns) == 0 || slices.ContainsFunc(r.MessagePatterns, found))
}

func oldLooksAtExits(r FailureRule) bool {
	return r.Container != "" || len(r.ExitCodes) > 0 || r.OutOfMemory
}

func oldMatchesExit(r FailureRule, exits []Exit) bool {
	if !oldLooksAtExits(r) {
		return true
	}
	i := slices.IndexFunc(exits, func(e Exit) bool { return r.Container == "" || (e.Container == r.Container && e.Code != 0) })
	return i >= 0 && (len(r.ExitCodes) == 0 || slices.Contains(r.ExitCodes, exits[i].Code)) && (!r.OutOfMemory || exits[i].OutOfMemory)
}

func oldStuck(policy RunPolicy, child *Child, now time.Time) (past bool, wait time.Duration) {

	if !child.Deleting || child.Node == "" || ptr.Deref(child.Object.GetDeletionGracePeriodSeconds(), 0) == 0 {
		return false, 0
	}
	return oldElapsed(child.Object.GetDeletionTimestamp(), policy.ForceDeleteAfterSeconds, now)
}

func (p *oldPass) forceDelete() {
	if p.job.Policy.ForceDeleteAfterSeconds == nil {
		return
	}
	for b, index := range p.oldLedger.all() {
		child := b.slots[index].child
		if child == nil {
			continue
		}
		switch past, wait := oldStuck(p.job.Policy, child, p.now); {
		case !past:
			p.wakeIn(wait)
		case !p.snapshot.DeadNodes.Has(child.Node):
			p.wakeIn(nodeRecheck)
		case p.spend():
			deletion := p.deletionOf(child)
			deletion.Force = true
			p.plan.Delete = append(p.plan.Delete, deletion)
		}
	}
}

type oldIncident struct {
	oldBook *oldBook
	index   int32
	result  *Result
	time    time.Time
	verdict Verdict
}

func (i oldIncident) oldSlot() *oldSlot { return &i.oldBook.slots[i.index] }

func (i oldIncident) disruption() bool { return i.result.Outcome == Disruption }

func (i oldIncident) wide() bool {
	return i.verdict.Action == RestartJob || i.verdict.Action == RestartRole
}

func (p *oldPass) describe(i oldIncident) string {
	message := oldDescribe(i.result, p.job.ChildName(i.oldBook.role.Name, i.index))
	if i.verdict.Rule != "" {
		message += "; failure rule " + i.verdict.Rule + " matched"
	}
	return message
}

func (p *oldPass) incidents() []oldIncident {
	judge := p.job.Overrides.Judge
	if judge == nil {
		judge = oldJudge
	}
	var found []oldIncident
	for b, index := range p.oldLedger.members() {
		s := &b.slots[index]
		child := p.oldLedger.current(s)
		switch {
		case !s.created:
			continue
		case child == nil && p.job.Policy.Suspend && p.kind.Suspend == nil:
			continue
		case child == nil:
			p.needLive = true
			child = &Child{Role: b.role.Name, Index: index, Attempt: p.oldLedger.attempt(s), Ended: true,
				Result: &Result{Outcome: Disruption, Reason: pods.ReasonDeleted}}
		case !s.seen.decided || s.seen.damaged:
			continue
		}
		found = append(found, oldIncident{oldBook: b, index: index, result: child.Result, time: p.timeOf(child.Result), verdict: judge(p.job, *child)})
	}
	slices.SortStableFunc(found, func(a, b oldIncident) int { return a.time.Compare(b.time) })
	return found
}

func (p *oldPass) timeOf(result *Result) time.Time { return cmp.Or(result.Time, p.now) }

func oldCauses(all []oldIncident) []oldIncident {
	job := -1
	roles := map[*oldBook]int{}
	outranks := func(i, other int) bool { return all[i].disruption() && !all[other].disruption() }
	for i, this := range all {
		role, known := roles[this.oldBook]
		switch {
		case this.verdict.Action == RestartJob && (job < 0 || outranks(i, job)):
			job = i
		case this.verdict.Action == RestartRole && (!known || outranks(i, role)):
			roles[this.oldBook] = i
		}
	}

	if job >= 0 {
		if role, known := roles[all[job].oldBook]; known && outranks(role, job) {
			return oldCauses(slices.DeleteFunc(slices.Clone(all), func(i oldIncident) bool { return i.oldBook == all[job].oldBook && !i.disruption() }))
		}
	}

	var charged []oldIncident
	for i, this := range all {
		explains := func(cause int) bool {
			return cause != i && (this.verdict.Action != FailJob || outranks(cause, i))
		}
		role, known := roles[this.oldBook]
		if i == job || ((job < 0 || !explains(job)) && (!known || !explains(role))) {
			charged = append(charged, this)
		}
	}
	return charged
}

func (p *oldPass) charge(oldCauses []oldIncident, until time.Time) {
	for _, cause := range oldCauses {
		if cause.time.After(until) {
			return
		}
		if cause.verdict.Counted {
			p.job.Status.Failures++
		}
		if cause.disruption() {
			p.job.Status.Disruptions++
		}
	}
}

func (p *oldPass) launch() {
	suspended := p.job.Policy.Suspend
	for i := range p.oldLedger.books {
		b := &p.oldLedger.books[i]
		if !p.mayLaunch(b) {
			continue
		}
		if b.role.Size() > 0 {
			p.job.Status = p.job.Status.Start(p.now)
		}
		if b.draining || p.unsupported {
			continue
		}
		for index := range b.role.Members() {
			s := &b.slots[index]
			switch child := p.oldLedger.current(s); {
			case s.succeeded:
			case child != nil && s.seen.suspended && !suspended:
				p.resume(b, index, child)
			case s.child == nil && s.notBefore == 0 && p.spend():
				if object := p.build(b, index); object != nil {
					p.plan.Create = append(p.plan.Create, object)
				}
			}
		}
	}
}

func (p *oldPass) mayLaunch(b *oldBook) bool {
	if !p.job.Policy.Suspend {
		return b.started && p.held(b.role.Name) == nil
	}
	waits := func(d Dependency) bool { return strings.EqualFold(d.Role, b.role.Name) }
	return p.kind.Suspend != nil && !slices.ContainsFunc(p.job.Policy.StartOrder, waits)
}

func (p *oldPass) build(b *oldBook, index int32) Object {
	replica := Replica{Role: b.role.Name, Index: index, Attempt: p.oldLedger.attempt(&b.slots[index]), Suspended: p.job.Policy.Suspend}
	object, err := p.kind.Build(p.job, replica, func(pod *corev1.Pod) {
		p.edit(Draft{Replica: replica, Pod: pod, MainContainer: b.role.mainName()})
	})
	name := p.job.ChildName(b.role.Name, index)
	if err != nil {
		p.err = fmt.Errorf("building %s %s/%s: %w", p.kind.Kind.Kind, p.job.Owner.Namespace, name, err)
		return nil
	}
	p.job.own(object, p.kind.Kind, name)
	return object
}

type oldLedger struct {
	books    []oldBook
	restarts int32

	strays []*Child
}

type oldBook struct {
	role  Role
	slots []oldSlot

	listed            bool
	started, draining bool
	failed            int32

	members []int32
}

type oldSlot struct {
	child *Child

	notBefore int64
	retired   int32

	member, created, succeeded, failed bool

	seen oldGlance
}

type oldGlance struct {
	attempt                                     int32
	damaged, ready, active, deleting, suspended bool

	decided, restarted bool
}

func (l *oldLedger) oldBook(role string) *oldBook {
	for i := range l.books {
		if name := l.books[i].role.Name; name == role || strings.EqualFold(name, role) {
			return &l.books[i]
		}
	}
	return nil
}

func (l *oldLedger) oldSlot(role string, index int32) *oldSlot {
	if b := l.oldBook(role); b != nil && int(index) < len(b.slots) {
		return &b.slots[index]
	}
	return nil
}

func (b *oldBook) at(index int32) *oldSlot {
	if missing := int(index) + 1 - len(b.slots); missing > 0 {
		b.slots = slices.Grow(b.slots, missing)[:index+1]
	}
	return &b.slots[index]
}

func (l *oldLedger) all() iter.Seq2[*oldBook, int32] {
	return func(yield func(*oldBook, int32) bool) {
		for i := range l.books {
			for index := range int32(len(l.books[i].slots)) {
				if !yield(&l.books[i], index) {
					return
				}
			}
		}
	}
}

func (l *oldLedger) members() iter.Seq2[*oldBook, int32] {
	return func(yield func(*oldBook, int32) bool) {
		for b, index := range l.all() {
			if b.slots[index].member && !yield(b, index) {
				return
			}
		}
	}
}

func (l *oldLedger) place(children []Child) {
	for i := range children {
		child := &children[i]
		b := l.oldBook(child.Role)
		if b == nil || child.Index < 0 || child.Index >= maxReplicas || b.at(child.Index).child != nil {
			l.strays = append(l.strays, child)
			continue
		}
		s := &b.slots[child.Index]
		s.child, b.listed = child, true
		s.seen = oldGlance{
			attempt: child.Attempt, damaged: child.Damage != "", ready: child.Ready && !child.Deleting, active: child.Active,
			deleting: child.Deleting, suspended: child.Suspended && !child.Deleting, decided: child.Result != nil, restarted: child.Restarts > 0,
		}
		if child.Damage == "" && child.Attempt > l.attempt(s) {
			s.retired = min(child.Attempt, limits.Count) - l.restarts
		}
	}
	slices.SortFunc(l.strays, func(a, b *Child) int { return strings.Compare(a.Object.GetName(), b.Object.GetName()) })
}

func (l *oldLedger) attempt(s *oldSlot) int32 { return l.restarts + s.retired }

func (l *oldLedger) current(s *oldSlot) *Child {
	switch {
	case s.child == nil:
		return nil
	case s.seen.damaged:

		if s.created || s.succeeded || s.failed || l.attempt(s) == 0 {
			return s.child
		}
		return nil
	case s.seen.attempt < l.attempt(s):
		return nil
	}
	return s.child
}

func (l *oldLedger) sound(s *oldSlot) *Child {
	if s.seen.damaged || s.seen.attempt < l.attempt(s) {
		return nil
	}
	return s.child
}

func (s *oldSlot) retire() {
	s.retired++
	s.created = false
}

func (l *oldLedger) expectsChildren() bool {
	for b, index := range l.all() {
		if b.slots[index].created {
			return true
		}
	}
	return false
}

func (l *oldLedger) note() {
	for b, index := range l.members() {
		s := &b.slots[index]
		child := l.current(s)
		if child == nil || s.succeeded || s.failed {
			continue
		}
		s.succeeded = !s.seen.damaged && s.seen.decided && child.Result.Outcome == Success
		s.created, s.notBefore = !s.succeeded, 0
	}
}

func (l *oldLedger) progress(b *oldBook) (members, done, up int32) {
	for i := range b.slots {
		s := &b.slots[i]
		if !s.member {
			continue
		}
		members++
		if s.succeeded {
			done++
			up++
		} else if s.seen.ready && l.sound(s) != nil {
			up++
		}
	}
	return members, done, up
}

func oldUnpack(job Job, children []Child) (*oldLedger, error) {
	s := job.Status
	l := &oldLedger{restarts: s.Restarts, books: make([]oldBook, 0, len(job.Roles))}
	for _, role := range job.Roles[:min(len(job.Roles), maxRoles)] {
		l.books = append(l.books, oldBook{role: role})
	}
	if len(validateSizes(job)) == 0 {
		for i := range l.books {
			l.books[i].slots = make([]oldSlot, 0, l.books[i].role.Span())
		}
	}

	var errs []error
	if min(s.Restarts, s.Failures, s.Disruptions) < 0 || max(s.Restarts, s.Failures, s.Disruptions) >= limits.Count {
		errs = append(errs, errors.New("status: failures, disruptions or restarts is out of range"))
	}
	if len(s.ReplicaStatuses) > 4*maxRoles {
		return l, errors.New("status.replicaStatuses: too many roles")
	}
	for _, name := range slices.Sorted(maps.Keys(s.ReplicaStatuses)) {
		b := l.oldBook(name)
		if b == nil {
			l.books = append(l.books, oldBook{role: Role{Name: name}})
			b = &l.books[len(l.books)-1]
		}
		if b.listed {
			errs = append(errs, fmt.Errorf("status.replicaStatuses[%s]: the role is listed twice", name))
		} else if err := b.oldUnpack(s.ReplicaStatuses[name]); err != nil {
			errs = append(errs, fmt.Errorf("status.replicaStatuses[%s]: %w", name, err))
		}
	}
	l.place(children)
	return l, errors.Join(errs...)
}

func (b *oldBook) oldUnpack(r status.Replicas) (err error) {
	b.listed, b.started, b.draining, b.failed = true, r.Started, r.Draining, min(max(r.Failed, 0), limits.Count)
	each := func(set status.Indexes, mark func(*oldSlot)) {
		for span, damage := range indexset.Ranges(string(set)) {
			if err = cmp.Or(err, damage); err != nil {
				return
			}
			b.at(span.Last)
			for index := span.First; index <= span.Last; index++ {
				mark(&b.slots[index])
			}
		}
	}
	each(r.Indexes, func(*oldSlot) {})
	b.members = slices.Collect(r.Indexes.All())
	each(r.CreatedIndexes, func(s *oldSlot) { s.created = true })
	each(r.SucceededIndexes, func(s *oldSlot) { s.succeeded, s.created = true, false })
	each(r.FailedIndexes, func(s *oldSlot) { s.failed, s.created = true, false })
	for _, retired := range r.Retired {
		each(retired.Indexes, func(s *oldSlot) {
			if s.retired != 0 || retired.Count <= 0 || retired.Count >= limits.Count {
				err = errors.New("retired lists an index twice, or a count that is out of range")
			}
			s.retired = retired.Count
		})
	}
	for _, delayed := range r.Delayed {
		each(delayed.Indexes, func(s *oldSlot) {
			if s.notBefore != 0 {
				err = errors.New("delayed lists an index twice")
			}
			s.notBefore = max(delayed.Until.Unix(), 1)
		})
	}
	return err
}

func (l *oldLedger) pack(job Job) map[string]status.Replicas {
	var packed map[string]status.Replicas
	for i := range l.books {
		b := &l.books[i]
		if !b.listed {
			continue
		}
		r := b.pack()
		l.count(b, &r)
		r.Selector = job.roleSelectorText(b.role.Name)
		if packed == nil {
			packed = make(map[string]status.Replicas, len(l.books))
		}
		packed[b.role.Name] = r
	}
	return packed
}

func (b *oldBook) pack() status.Replicas {
	var created, succeeded, failed indexset.Builder
	retired, delayed := oldGroups[int32]{}, oldGroups[int64]{}
	for i := range b.slots {
		s, index := &b.slots[i], int32(i)
		switch {
		case s.succeeded:
			succeeded.Add(index)
		case s.failed:
			failed.Add(index)
		case s.created:
			created.Add(index)
		case s.notBefore != 0:
			delayed.add(s.notBefore, index)
		}
		if s.retired > 0 {
			retired.add(s.retired, index)
		}
	}
	r := status.Replicas{
		Started: b.started, Draining: b.draining, Succeeded: succeeded.Len(), Failed: b.failed,
		Indexes:          status.IndexesOf(b.members...),
		CreatedIndexes:   status.Indexes(created.String()),
		SucceededIndexes: status.Indexes(succeeded.String()),
		FailedIndexes:    status.Indexes(failed.String()),
	}
	for _, count := range slices.Sorted(maps.Keys(retired)) {
		r.Retired = append(r.Retired, status.Retired{Count: count, Indexes: status.Indexes(retired[count].String())})
	}
	for _, until := range slices.Sorted(maps.Keys(delayed)) {
		r.Delayed = append(r.Delayed, status.Delayed{Until: metav1.NewTime(time.Unix(until, 0)), Indexes: status.Indexes(delayed[until].String())})
	}
	return r
}

func (l *oldLedger) count(b *oldBook, r *status.Replicas) {
	for i := range b.slots {
		s := &b.slots[i]
		if s.seen.active {
			r.Active++
			if s.seen.deleting {
				r.Terminating++
			}
		}
		if s.seen.ready && l.sound(s) != nil {
			r.Ready++
		}
		if s.seen.suspended && l.sound(s) != nil {
			r.Suspended++
		}
	}
}

type oldGroups[K int32 | int64] map[K]*indexset.Builder

func (g oldGroups[K]) add(key K, index int32) {
	if g[key] == nil {
		g[key] = &indexset.Builder{}
	}
	g[key].Add(index)
}

func (p *oldPass) pinAddressing() {
	s := &p.job.Status
	if len(p.snapshot.Children) == 0 && !p.oldLedger.expectsChildren() {
		s.Subdomain, s.ServicePerReplica = "", false
	}
	takenOver := p.stored.ChildKind == "" && !p.job.NoDNS
	if takenOver && slices.ContainsFunc(p.snapshot.Children, oldLacksSubdomain) {
		s.ServicePerReplica = true
	}
	s.Subdomain, s.ServicePerReplica = p.job.addressing()
}

func oldLacksSubdomain(child Child) bool {
	pod, isPod := child.Object.(*corev1.Pod)
	return isPod && pod.Spec.Subdomain == ""
}

func (p *oldPass) planServices() {
	if p.job.NoDNS {
		return
	}
	subdomain, perReplica := p.job.addressing()
	if !perReplica {
		p.keep(NewResource(serviceKind, subdomain, func(s *corev1.Service) { fillService(s, p.job.Selector()) }))
	}
	indexLabel := p.job.label(labelIndex)
	for _, object := range p.snapshot.Objects {
		if kindOf(object) != serviceKind || object.GetLabels()[indexLabel] == "" {
			continue
		}
		role, index, ok := p.job.ParseChildName(object.GetName())
		if s := p.oldLedger.oldSlot(role, index); ok && (!perReplica || s == nil || !s.member) {
			p.deleteObject(object)
		}
	}
	if !perReplica {
		return
	}
	for b, index := range p.oldLedger.members() {
		if p.owned[Ref{serviceKind, p.job.ChildName(b.role.Name, index)}] == nil && p.spend() {
			p.plan.Ensure = append(p.plan.Ensure, Resource{Object: newReplicaService(p.job, b.role.Name, index)})
		}
	}
}

type oldEnding struct {
	time            time.Time
	reason, message string
}

func oldEarlier(a, b *oldEnding) *oldEnding {
	if a == nil || (b != nil && b.time.Before(a.time)) {
		return b
	}
	return a
}

func (p *oldPass) judge() {
	all := p.incidents()
	charged := oldCauses(all)
	failure := oldEarlier(p.failure(charged), p.restartLimit())
	deadline := oldEarlier(p.deadline(), p.startupDeadline())

	at, succeeded := p.oldLedger.succeeded(p.job.Policy, p.now)
	undone := slices.ContainsFunc(charged, func(i oldIncident) bool { return i.wide() && i.time.Before(at) })
	inTime := (failure == nil || !failure.time.Before(at)) && (deadline == nil || at.Before(deadline.time))
	switch end := oldEarlier(failure, deadline); {
	case succeeded && inTime && !undone:
		p.charge(charged, at.Add(-time.Nanosecond))
		p.succeed()
	case end != nil:
		p.charge(charged, end.time)
		p.enter(status.Failed, end.reason, end.message)
	default:
		p.restart(all, charged)
		if _, succeeded := p.oldLedger.succeeded(p.job.Policy, p.now); succeeded {
			p.succeed()
		}
	}
}

func (p *oldPass) succeed() {
	p.enter(status.Succeeded, p.reason(status.Succeeded), p.subject()+" has succeeded")
}

func (p *oldPass) failure(oldCauses []oldIncident) *oldEnding {
	failures, disruptions := p.job.Status.Failures, p.job.Status.Disruptions
	policy := p.job.Policy
	for _, cause := range oldCauses {
		if cause.verdict.Counted {
			failures++
		}
		if cause.disruption() {
			disruptions++
		}
		switch {
		case cause.verdict.Action == FailJob && cause.verdict.Rule != "":
			return &oldEnding{cause.time, status.ReasonFailureRuleMatched, p.describe(cause)}
		case cause.verdict.Action == FailJob:
			return &oldEnding{cause.time, status.ReasonReplicaFailed, p.describe(cause)}
		case cause.verdict.Counted && oldPastLimit(policy.BackoffLimit, failures):
			return &oldEnding{cause.time, status.ReasonBackoffLimitExceeded,
				fmt.Sprintf("%s; that is failure %d, and the limit is %d", p.describe(cause), failures, *policy.BackoffLimit)}
		case cause.disruption() && oldPastLimit(policy.DisruptionLimit, disruptions):
			return &oldEnding{cause.time, status.ReasonDisruptionLimitExceeded,
				fmt.Sprintf("%s; that is disruption %d, and the limit is %d", p.describe(cause), disruptions, *policy.DisruptionLimit)}
		}
	}
	return nil
}

func (p *oldPass) running() bool {
	for i := range p.oldLedger.books {
		b := &p.oldLedger.books[i]
		if _, _, up := p.oldLedger.progress(b); up < b.role.Required() {
			return false
		}
	}
	return true
}

func (p *oldPass) spend() bool {
	if p.writes >= maxWrites-reservedWrites {
		p.wakeIn(time.Millisecond)
		return false
	}
	p.writes++
	return true
}

func (p *oldPass) wakeIn(wait time.Duration) {
	if wait > 0 && (p.plan.RequeueAfter == 0 || wait < p.plan.RequeueAfter) {
		p.plan.RequeueAfter = wait
	}
}

func (p *oldPass) deleteChild(child *Child) {
	if !child.Deleting && p.spend() {
		p.plan.Delete = append(p.plan.Delete, p.deletionOf(child))
	}
}

func (p *oldPass) deletionOf(child *Child) Deletion {
	return Deletion{Ref: Ref{p.kind.Kind, child.Object.GetName()}, UID: child.Object.GetUID(), Propagation: p.kind.Propagation}
}

func (p *oldPass) deleteObject(object Object) {
	if object.GetDeletionTimestamp() == nil && p.job.Owner.Controls(object) && p.spend() {
		p.plan.Delete = append(p.plan.Delete, Deletion{Ref: refOf(object), UID: object.GetUID()})
	}
}

func oldWire(t Topology) (wirings []Wiring, invalid field.ErrorList, err error) {
	for _, plugin := range t.Job.Plugins {
		wiring, err := plugin.Wire(t)
		if errs := oldFieldErrors(err); len(errs) > 0 {
			invalid = append(invalid, errs...)
		} else if err != nil {
			return nil, nil, fmt.Errorf("wiring %s/%s: %w", t.Job.Owner.Namespace, t.Job.Owner.Name, err)
		}
		if i := slices.IndexFunc(wiring.Resources, func(r Resource) bool { return lacksKindOrName(r.Object) }); i >= 0 {
			return nil, nil, fmt.Errorf("wiring %s/%s: resource %d of %T needs an object with its kind and name set: use NewResource",
				t.Job.Owner.Namespace, t.Job.Owner.Name, i, plugin)
		}
		wirings = append(wirings, wiring)
	}
	return wirings, invalid, nil
}

func oldFieldErrors(err error) field.ErrorList {
	oldCauses := []error{err}
	if aggregate, ok := errors.AsType[utilerrors.Aggregate](err); ok {
		oldCauses = aggregate.Errors()
	}
	var list field.ErrorList
	for _, cause := range oldCauses {
		if fieldErr, ok := errors.AsType[*field.Error](cause); ok {
			list = append(list, fieldErr)
		}
	}
	return list
}

func (p *oldPass) topology() Topology {
	t := Topology{Job: p.job, Objects: p.snapshot.Objects, Priorities: p.snapshot.Priorities}
	t.Job.Roles = slices.Clone(p.job.Roles)
	for i := range t.Job.Roles {
		t.Job.Roles[i] = p.oldLedger.books[i].role
	}
	current := 0
	for b, index := range p.oldLedger.members() {
		if p.oldLedger.sound(&b.slots[index]) != nil {
			current++
		}
	}
	if t.Children = p.snapshot.Children; current < len(t.Children) {
		t.Children = make([]Child, 0, current)
		for b, index := range p.oldLedger.members() {
			if child := p.oldLedger.sound(&b.slots[index]); child != nil {
				t.Children = append(t.Children, *child)
			}
		}
	}
	return t
}

func (p *oldPass) held(role string) *Wait {
	for _, wiring := range p.wirings {
		for i := range wiring.Waits {
			if names.Selects(wiring.Waits[i].Roles, role) {
				return &wiring.Waits[i]
			}
		}
	}
	return nil
}

func (p *oldPass) edit(draft Draft) {
	pod, identity := draft.Pod, map[string]string{}
	for _, suffix := range [...]string{labelRole, labelIndex, labelAttempt} {
		if value, set := labelValue(pod.Labels, p.job.LabelPrefix, suffix); set {
			identity[p.job.label(suffix)] = value
		}
	}
	for _, wiring := range p.wirings {
		if wiring.Edit == nil {
			continue
		}
		if pod.Labels == nil {
			pod.Labels = map[string]string{}
		}
		if pod.Annotations == nil {
			pod.Annotations = map[string]string{}
		}
		wiring.Edit(draft)
	}
	addLabels(pod, identity)
	if len(pod.Annotations) == 0 {
		pod.Annotations = nil
	}
}

func oldQuote(reason, message string) string {
	if reason != "" && message != "" {
		reason += ": "
	}
	return text.Clip(reason+strings.TrimSpace(message), 700)
}

func (p *oldPass) enter(state status.State, reason, message string) {
	p.job.Status = p.job.Status.Enter(state, reason, message, p.now)
}

func (p *oldPass) reason(state status.State) string { return p.job.Owner.Kind.Kind + string(state) }

func (p *oldPass) subject() string { return p.job.Owner.Kind.Kind + " " + p.job.Owner.Name }

func (p *oldPass) begin(leaving string) {
	p.enter(status.Created, leaving, "")
	p.enter(status.Created, p.reason(status.Created), p.subject()+" is created")
}

func (p *oldPass) stall(reason, message string) {
	if p.problem == nil {
		p.problem = &Problem{Reason: reason, Message: message}
	}
}

func (p *oldPass) reportState() {
	switch {
	case p.restarted:
		p.wakeIn(time.Millisecond)
	case p.running():
		p.enter(status.Running, p.reason(status.Running), p.subject()+" is running")
	case p.job.Status.Is(status.Running):
		p.begin("ReplicasNotReady")
	}
}

func (p *oldPass) reportWait() {
	for _, wiring := range p.wirings {
		if wiring.Problem != nil {
			p.stall(wiring.Problem.Reason, wiring.Problem.Message)
		}
	}
	if damage := p.damage(); damage != "" {
		p.stall(status.ReasonDamagedChild, damage)
	}
	s := p.job.Status
	switch {
	case p.stillRefused():
	case p.problem != nil:
		p.enter(status.Stalled, p.problem.Reason, p.problem.Message)
	case s.Is(status.Running) || s.Is(status.Suspended):
		p.job.Status = s.Proceed()
	default:
		reason, message := p.wait()
		p.enter(status.Reconciling, reason, message)
	}
}

func (p *oldPass) stillRefused() bool {
	s := p.job.Status
	reason := cmp.Or(s.Condition(status.Stalled).Reason, s.Condition(status.Reconciling).Reason)
	return (reason == status.ReasonRefused || reason == status.ReasonNameTaken) &&
		len(p.plan.Delete)+len(p.plan.Ensure)+len(p.plan.Update)+len(p.plan.Create) > 0
}

func (p *oldPass) wait() (reason, message string) {
	for i := range p.oldLedger.books {
		if b := &p.oldLedger.books[i]; b.started && b.role.Replicas > 0 {
			if wait := p.held(b.role.Name); wait != nil {
				return wait.Reason, wait.Message
			}
		}
	}
	if why := p.childWaiting(); why != "" {
		return status.ReasonChildWaiting, why
	}
	for b, index := range p.oldLedger.members() {
		if b.draining {
			return status.ReasonDraining, "waiting for the old attempt to go"
		}
		if at := b.slots[index].notBefore; at != 0 {
			return status.ReasonBackingOff, fmt.Sprintf("%s is replaced at %s",
				p.job.ChildName(b.role.Name, index), time.Unix(at, 0).UTC().Format(time.RFC3339))
		}
	}
	for i := range p.oldLedger.books {
		if b := &p.oldLedger.books[i]; !b.started && b.role.Replicas > 0 {
			if d := p.oldLedger.awaited(p.job.Policy, b); d != nil {
				return status.ReasonStartOrder, fmt.Sprintf("%s waits until %s is %s", b.role.Name, d.After, cmp.Or(d.Until, Ready))
			}
		}
	}
	return status.ReasonStarting, "waiting for the replicas to be ready"
}

func (p *oldPass) childWaiting() string {
	for b, index := range p.oldLedger.members() {
		if child := p.oldLedger.sound(&b.slots[index]); child != nil && child.Waiting != "" {
			return child.Object.GetName() + ": " + child.Waiting
		}
	}
	return ""
}

func (p *oldPass) damage() string {
	var first *Child
	consider := func(child *Child) {
		if !child.Deleting && (first == nil || child.Object.GetName() < first.Object.GetName()) {
			first = child
		}
	}
	for _, child := range p.oldLedger.strays {
		consider(child)
	}
	for b, index := range p.oldLedger.all() {
		if s := &b.slots[index]; s.seen.damaged {
			consider(s.child)
		}
	}
	if first == nil {
		return ""
	}
	return fmt.Sprintf("%s is left out because %s: repair or delete it", first.Object.GetName(), cmp.Or(first.Damage, "it is of no role of this job"))
}

func (p *oldPass) reportWarnings() {
	warnings := p.job.restartPolicyWarnings()
	for _, wiring := range p.wirings {
		warnings = append(warnings, wiring.Warnings...)
	}
	warnings = warnings[:min(len(warnings), maxWarnings)]
	for i := range warnings {
		warnings[i] = text.Clip(warnings[i], maxEventMessage)
	}
	p.job.Status.Warnings = warnings
}

func (p *oldPass) events() []Event {
	before, after := p.stored, p.job.Status
	var events []Event
	add := func(state status.State, warning bool, reason, message string) {
		events = append(events, Event{state, warning, cmp.Or(p.job.EventReasons[reason], reason), text.Clip(message, maxEventMessage)})
	}
	entered := func(state status.State, warning bool) {
		add(state, warning, after.Condition(state).Reason, after.Condition(state).Message)
	}
	if after.Is(status.Created) && !before.Is(status.Created) {
		entered(status.Created, false)
	}
	if before.Is(status.Suspended) && !after.Is(status.Suspended) && !after.Finished() {
		add("", false, p.reason(resumed), p.subject()+" is resumed")
	}
	state := after.State()
	if again := state == status.Restarting && after.Restarts > before.Restarts; again || (state != before.State() && state != status.Created) {
		entered(state, state == status.Failed || state == status.Restarting)
	}
	if stalled := after.Condition(status.Stalled); stalled.Reason != "" && stalled.Reason != before.Condition(status.Stalled).Reason {
		add("", true, stalled.Reason, stalled.Message)
	}
	for _, warning := range after.Warnings {
		if !slices.Contains(before.Warnings, warning) {
			add("", true, "SpecWarning", warning)
		}
	}
	return events
}

func (p *oldPass) planResources() {
	wanted := map[Ref]bool{}
	for _, wiring := range p.wirings {
		for _, resource := range wiring.Resources {
			if !p.job.Policy.Suspend || (!resource.Transient && p.kind.Suspend != nil) {
				wanted[refOf(resource.Object)] = true
				p.keep(resource)
			}
		}
	}
	p.deleteTransient(wanted)
}

func (p *oldPass) deleteTransient(except map[Ref]bool) {
	key := p.job.label(annotationTransient)
	for _, object := range p.snapshot.Objects {

		kind := kindOf(object).Kind
		transient := kind == "PodGroup" || kind == "HorizontalPodAutoscaler" || object.GetAnnotations()[key] != ""
		if transient && !except[refOf(object)] {
			p.deleteObject(object)
		}
	}
}

func (p *oldPass) keep(resource Resource) {
	ref := refOf(resource.Object)
	kind := kinds.Format(ref.Kind)
	if s := &p.job.Status; ref.Kind != serviceKind && !slices.Contains(s.ResourceKinds, kind) {
		s.ResourceKinds = append(slices.Clone(s.ResourceKinds), kind)
	}
	switch stored := p.owned[ref]; {
	case stored != nil && stored.GetDeletionTimestamp() != nil:
		p.unsupported = true
	case stored != nil:
		p.update(resource, stored)
	case resource.Generate != nil && slices.Contains(p.stored.ResourceKinds, kind) && p.job.Status.Total().Active > 0:
		p.needLive, p.unsupported = true, true
		p.stall(status.ReasonResourceLost, fmt.Sprintf("%s %s was deleted while children use it: restore it, or suspend and resume the job",
			ref.Kind.Kind, ref.Name))
	case p.spend():
		resource.Object = copyOf(resource.Object)
		if resource.Fill != nil {
			resource.Fill(resource.Object)
		}
		p.job.own(resource.Object, ref.Kind, ref.Name)
		if resource.Transient {
			annotate(resource.Object, p.job.label(annotationTransient), "true")
		}
		p.plan.Ensure = append(p.plan.Ensure, resource)
	}
}

func (p *oldPass) update(resource Resource, stored Object) {
	if resource.Fill == nil {
		return
	}
	old, err := convert(stored, resource.Object)
	if err != nil {
		p.err = fmt.Errorf("reading %s %s/%s: %w", kindOf(stored).Kind, stored.GetNamespace(), stored.GetName(), err)
		return
	}
	updated := copyOf(old)
	resource.Fill(updated)
	addLabels(updated, p.job.Selector())

	if !reflect.DeepEqual(old, updated) && !equality.Semantic.DeepEqual(old, updated) && p.spend() {
		p.plan.Update = append(p.plan.Update, Update{Old: old, New: updated})
	}
}

func (p *oldPass) restart(all, oldCauses []oldIncident) {
	if len(oldCauses) == 0 {
		return
	}
	for _, i := range all {
		if !i.disruption() {
			i.oldBook.failed++
		}
	}
	p.charge(oldCauses, oldCauses[len(oldCauses)-1].time)
	p.lengthenStreak()

	for _, cause := range oldCauses {
		notBefore := p.retryTime(p.oldLedger.attempt(cause.oldSlot()) + 1)
		switch cause.verdict.Action {
		case RestartJob:
			p.oldLedger.restarts++
			for i := range p.oldLedger.books {
				p.oldLedger.books[i].started = false
				p.reset(&p.oldLedger.books[i], notBefore)
			}
		case RestartRole:
			for i := range cause.oldBook.slots {
				if s := &cause.oldBook.slots[i]; s.member || s.succeeded {
					s.retire()
				}
			}
			p.reset(cause.oldBook, notBefore)
		default:
			cause.oldSlot().retire()
			cause.oldSlot().notBefore = notBefore
		}
	}

	first := oldCauses[max(slices.IndexFunc(oldCauses, oldIncident.wide), 0)]
	reason := string(first.verdict.Action)
	if !first.verdict.Counted {
		reason += "Uncounted"
	}
	p.job.Status.Restarts = p.oldLedger.restarts
	p.restarted = true
	if !p.job.Policy.Suspend {
		p.enter(status.Restarting, reason, p.describe(first))
	}
}

func (p *oldPass) reset(b *oldBook, notBefore int64) {
	b.draining = b.listed && !p.job.Policy.OverlapAttempts
	for i := range b.slots {
		s := &b.slots[i]
		s.created, s.succeeded, s.notBefore = false, false, 0
		if s.member {
			s.notBefore = notBefore
		}
	}
}

func (p *oldPass) drain() {
	draining := false
	for b, index := range p.oldLedger.all() {
		if s := &b.slots[index]; b.draining && s.child != nil && p.oldLedger.current(s) == nil {
			return
		}
	}
	for i := range p.oldLedger.books {
		draining = draining || p.oldLedger.books[i].draining
		p.oldLedger.books[i].draining = false
	}
	p.needLive = p.needLive || draining
}

func (p *oldPass) replaceOutdated() {
	for _, wiring := range p.wirings {
		if wiring.Outdated == nil {
			continue
		}
		for b, index := range p.oldLedger.members() {
			s := &b.slots[index]
			if child := p.oldLedger.sound(s); child != nil && s.created && wiring.Outdated(*child) {
				s.retire()
			}
		}
	}
}

func (p *oldPass) deleteRetired() {
	for b, index := range p.oldLedger.all() {
		if s := &b.slots[index]; s.child != nil && p.oldLedger.current(s) == nil {
			p.deleteChild(s.child)
		}
	}
}

func (p *oldPass) expireDelays() {
	for b, index := range p.oldLedger.members() {
		s := &b.slots[index]
		if s.notBefore == 0 {
			continue
		}
		if wait := time.Unix(s.notBefore, 0).Sub(p.now); wait > 0 {
			p.wakeIn(wait)
		} else {
			s.notBefore = 0
		}
	}
}

func (l *oldLedger) enrol(job Job) {
	for i := range l.books {
		b := &l.books[i]
		if job.Overrides.ScaleDown != nil && b.role.Indexes == nil {
			b.role.Indexes = l.survivors(b, job.Overrides.ScaleDown)
			b.members = b.role.Indexes
		} else {
			b.members = nil
		}
		for index := range b.role.Members() {
			b.at(index).member = true
		}
		b.listed = b.listed || b.role.Replicas > 0
	}
}

func (l *oldLedger) enrolKnown() {
	for b, index := range l.all() {
		s := &b.slots[index]
		s.member = s.member || s.created || s.succeeded || l.current(s) != nil
	}
}

func (l *oldLedger) survivors(b *oldBook, order func(a, b Child) int) []int32 {
	members := slices.Clone(b.members)
	if members == nil {
		for i := range b.slots {
			if s := &b.slots[i]; s.created || s.succeeded || l.current(s) != nil {
				for index := int32(len(members)); index <= int32(i); index++ {
					members = append(members, index)
				}
			}
		}
	}
	want := int(b.role.Replicas)
	if excess := len(members) - want; excess > 0 {
		slices.SortFunc(members, func(x, y int32) int { return l.compareVictims(b, x, y, order) })
		members = members[excess:]
		slices.Sort(members)
	}
	kept := len(members)
	for index := int32(0); len(members) < want; index++ {
		if _, taken := slices.BinarySearch(members[:kept], index); !taken {
			members = append(members, index)
		}
	}
	slices.Sort(members)
	if want == 0 || int(members[want-1]) == want-1 {
		return nil
	}
	return members
}

func (l *oldLedger) compareVictims(b *oldBook, x, y int32, order func(a, b Child) int) int {
	if b.role.Leader && (x == 0 || y == 0) {
		return cmp.Compare(y, x)
	}
	first, second := l.sound(b.at(x)), l.sound(b.at(y))
	switch {
	case first != nil && second != nil:
		return cmp.Or(order(*first, *second), cmp.Compare(y, x))
	case first != nil:
		return 1
	case second != nil:
		return -1
	}
	return cmp.Compare(y, x)
}

func (l *oldLedger) scaleDown() {
	for b, index := range l.all() {
		s := &b.slots[index]
		if s.member {
			continue
		}
		s.notBefore = 0
		if s.created || l.sound(s) != nil || (l.current(s) != nil && !s.succeeded) {
			s.retire()
		}
	}
}

func (l *oldLedger) doubtsVictims() bool {
	for b, index := range l.all() {
		if s := &b.slots[index]; !s.member && s.created && l.current(s) == nil {
			return true
		}
	}
	return false
}

func (l *oldLedger) awaited(policy RunPolicy, b *oldBook) *Dependency {
	for i, dependency := range policy.StartOrder {
		if strings.EqualFold(dependency.Role, b.role.Name) && !l.reached(dependency) {
			return &policy.StartOrder[i]
		}
	}
	return nil
}

func (l *oldLedger) reached(dependency Dependency) bool {
	after := l.oldBook(dependency.After)
	if after == nil {
		return true
	}
	members, done, up := l.progress(after)
	if members == 0 && after.role.Required() == 0 {
		return after.started
	}
	if dependency.Until == Complete {
		return done >= max(members, after.role.Required())
	}
	return up >= after.role.Required()
}

func (p *oldPass) openGates() {
	l := p.oldLedger
	for b, index := range l.members() {
		if p.stored.ChildKind != "" {
			break
		}
		if s := &b.slots[index]; l.current(s) != nil && !s.seen.suspended {
			b.started = true
		}
	}
	l.open(p.job.Policy)
}

func (l *oldLedger) open(policy RunPolicy) {
	for opened := true; opened; {
		opened = false
		for i := range l.books {
			if b := &l.books[i]; !b.started && l.awaited(policy, b) == nil {
				b.started, opened = true, true
			}
		}
	}
}

func (l *oldLedger) succeeded(policy RunPolicy, now time.Time) (at time.Time, holds bool) {
	rules := policy.SuccessRules
	if len(rules) == 0 {
		rules = []SuccessRule{{}}
	}
	for _, rule := range rules {
		met, holds := l.meets(rule, now)
		if !holds {
			return time.Time{}, false
		}
		if met.After(at) {
			at = met
		}
	}
	return at, true
}

func (l *oldLedger) meets(rule SuccessRule, now time.Time) (at time.Time, holds bool) {
	var times []time.Time
	var need int32
	for i := range l.books {
		b := &l.books[i]
		if !names.Selects(rule.Roles, b.role.Name) {
			continue
		}
		var members int32
		for index := range b.slots {
			s := &b.slots[index]
			if !s.member || (rule.Index != nil && int(*rule.Index) != index) {
				continue
			}
			if members++; s.succeeded {
				times = append(times, l.finishTime(s, now))
			}
		}
		if rule.Index == nil {
			members = max(members, b.role.Required())
		}
		need += members
	}
	if rule.AtLeast != nil {
		need = *rule.AtLeast
	}
	if need <= 0 || int32(len(times)) < need {
		return time.Time{}, false
	}
	slices.SortFunc(times, time.Time.Compare)
	return times[need-1], true
}

func (l *oldLedger) finishTime(s *oldSlot, now time.Time) time.Time {
	child := l.sound(s)
	switch {
	case child == nil || child.Result == nil || child.Result.Outcome != Success:
		return time.Time{}
	case child.Result.Time.IsZero():
		return now
	}
	return child.Result.Time
}

func (p *oldPass) suspend() {

	started := p.job.Status.StartTime != nil
	for b, index := range p.oldLedger.all() {
		s := &b.slots[index]
		s.notBefore = 0
		child := p.oldLedger.current(s)
		if p.kind.Suspend == nil {
			if child != nil || s.created || (started && s.member) {
				s.retire()
			}
			s.succeeded = false
		} else if child != nil && !child.Suspended && !child.Ended && !child.Deleting && p.spend() {
			p.plan.Update = append(p.plan.Update, p.kind.Suspend(child.Object))
		}
	}
	for i := range p.oldLedger.books {
		p.oldLedger.books[i].started = false
	}
	p.enter(status.Suspended, p.reason(status.Suspended), p.subject()+" is suspended")
}

func (p *oldPass) resume(b *oldBook, index int32, child *Child) {
	if !p.spend() {
		return
	}
	if want := p.build(b, index); want != nil {
		if update, ok := p.kind.Resume(child.Object, want); ok {
			p.plan.Update = append(p.plan.Update, update)
			return
		}
	}
	p.writes--
}
