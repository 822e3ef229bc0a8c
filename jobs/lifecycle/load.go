package lifecycle

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/indexset"
	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/internal/text"
	"github.com/jobkit/jobkit/jobs/pods"
)

// traits say whether any replica has something that most never have.
type traits struct {
	results, successes, findings, outdated, trouble bool
	// processNews is a supervisor that tells of more than its pod shows, and soundPods a result that is only a process's.
	processNews, soundPods bool
}

// load reads the state, puts each replica at its index, and marks the indexes that are wanted.
// If the spec or the state cannot be read, the job has no roles and every replica is a stray.
func load(spec *Spec, state State, replicas []Replica, now time.Time) (*job, error) {
	if state.HoldTime != nil {
		// The programs have been told to stop, and an exit of theirs must not pass for success.
		spec.Suspend = true
	}
	j := &job{spec: spec, stored: state, state: state, mode: modeOf(spec, &state), now: now}
	var err error
	if j.mode.may().followSpec {
		err = spec.check()
	}
	if err == nil {
		j.table, err = loadTable(spec, &state)
	}
	j.replicas = replicas
	j.placeReplicas()
	if err == nil && j.mode.may().followSpec {
		err = checkStrays(j.strays)
	}
	j.interpret()
	j.forgivePriorRestarts()
	for key := range keptIn(&state) {
		if at, known := j.locate(key.role, key.index); known {
			j.slot(at).kept = j.slot(at).isRetired()
		}
	}
	j.wantIndexes()
	if err == nil && j.mode.may().followSpec {
		j.giveFirstRanks()
	}
	for at, s := range j.all() {
		s.record()
		j.seen.successes = j.seen.successes || s.stage == succeeded
		if s.isLost() {
			j.lost = append(j.lost, at)
		}
	}
	if j.mode == modeRunning && j.seen.findings {
		j.acceptFindings()
	}
	return j, err
}

func (j *job) placeReplicas() {
	role := -1
	for i := range j.replicas {
		r := &j.replicas[i]
		j.seen.note(r)
		if role < 0 || j.roles[role].Name != r.Role {
			role = j.find(r.Role)
		}
		if role < 0 || r.Index < 0 || r.Index >= indexset.Limit {
			j.addStray(i, Stray)
			continue
		}
		s := j.grow(place{role, r.Index})
		if s.hasReplica() {
			if !displaces(r, j.replica(s)) {
				j.addStray(i, Duplicate)
				continue
			}
			j.addStray(int(s.position)-1, Duplicate)
		}
		s.position = int32(i) + 1
		s.shows = summaryOf(r)
		j.roles[role].listed = true
		if !r.Damaged && r.Attempt > s.attempt {
			// The state is behind its replicas, as after a restore from a backup.
			s.attempt = min(r.Attempt, limits.Count)
		}
	}
}

func (t *traits) note(r *Replica) {
	t.results = t.results || r.Result != nil
	t.processNews = t.processNews || (r.Process != nil && (r.Process.Result != nil || r.Result != nil || (r.Ready && (r.Process.Idle || r.Process.Attempt != r.Attempt))))
	t.findings = t.findings || r.Finding != nil || (r.Trouble != nil && r.Trouble.UnhealthyDevice != "")
	t.outdated = t.outdated || r.Outdated
	t.trouble = t.trouble || r.Trouble != nil
}

// displaces picks between two replicas of one index. The later attempt wins, then the one that
// is not being deleted, then the older, and then the lower ID, so that every step picks the same.
func displaces(r, holder *Replica) bool {
	switch {
	case r.Attempt != holder.Attempt:
		return r.Attempt > holder.Attempt
	case r.Deleting != holder.Deleting:
		return holder.Deleting
	}
	return cmp.Or(cmp.Compare(r.Created, holder.Created), cmp.Compare(r.ID, holder.ID)) < 0
}

func (j *job) addStray(position int, standing Standing) {
	if r := &j.replicas[position]; !r.Gone {
		j.strays = append(j.strays, Member{Role: r.Role, Index: r.Index, Attempt: r.Attempt, Replica: r, Position: position, Standing: standing})
	}
}

// copyReplicas must come before any change to a replica.
func (j *job) copyReplicas() {
	if j.ownsReplicas {
		return
	}
	j.replicas = slices.Clone(j.replicas)
	j.ownsReplicas = true
	for i := range j.strays {
		j.strays[i].Replica = &j.replicas[j.strays[i].Position]
	}
}

// interpret gives each replica the result that its supervisor, a hold and its role make of it.
func (j *job) interpret() {
	if j.seen.processNews {
		j.copyReplicas()
		j.takeProcessResults()
	}
	if j.seen.results && !j.state.Finished() {
		if j.state.HoldTime != nil {
			j.dropResultsInHold()
		}
		if j.spec.Doubts.Incomplete {
			j.dropResults()
		}
		j.failEarlyExits()
	}
	if !j.ownsReplicas {
		return
	}
	for _, s := range j.all() {
		if s.hasReplica() {
			s.shows = summaryOf(j.replica(s))
		}
	}
}

// dropResults keeps a success from being recorded for what may be the wrong container.
func (j *job) dropResults() {
	j.copyReplicas()
	for i := range j.replicas {
		j.replicas[i].Result = nil
	}
}

// forgivePriorRestarts takes off each replica the container restarts that it had when the job was inherited.
func (j *job) forgivePriorRestarts() {
	for i := range j.roles {
		role := &j.roles[i]
		if j.spec.Inherited && !j.state.Finished() {
			role.prior = j.restartsByIndex(role)
		}
		for index, prior := range role.prior {
			if int(index) >= len(role.slots) || !role.slots[index].shows.troubled {
				continue
			}
			j.copyReplicas()
			r := j.replica(&role.slots[index])
			r.Trouble = ptr.To(*r.Trouble)
			r.Trouble.Restarts = max(r.Trouble.Restarts-prior, 0)
		}
	}
}

func (j *job) restartsByIndex(role *roleSlots) map[int32]int32 {
	restarts := map[int32]int32{}
	for i := range role.slots {
		if s := &role.slots[i]; s.shows.troubled && j.replica(s).Trouble.Restarts > 0 {
			restarts[int32(i)] = j.replica(s).Trouble.Restarts
		}
	}
	return restarts
}

// acceptFindings makes each finding about an unfinished replica its result.
func (j *job) acceptFindings() {
	j.copyReplicas()
	for _, at := range j.where((*slot).isUnfinished) {
		r := j.replica(j.slot(at))
		if device := r.trouble().UnhealthyDevice; device != "" && r.Finding == nil {
			r.Finding = &Finding{Reason: pods.ReasonDeviceUnhealthy, Message: "its device " + device + " is unhealthy", Disruption: true, ExplainsCrash: true}
		}
		finding := r.Finding
		if finding == nil || (r.Result != nil && (!finding.ExplainsCrash || !r.podIsSound)) {
			continue
		}
		r.Result = &pods.Result{Outcome: pods.Failure, Time: j.now, Reason: text.Reason(finding.Reason), Message: finding.Message, Node: cmp.Or(finding.Node, r.Node), Rank: finding.Rank}
		if finding.Disruption {
			r.Result.Outcome = pods.Disruption
		}
		r.Ready = false
		r.runsOn = true
		r.found = true
		r.podIsSound = finding.PodIsSound
		j.slot(at).shows = summaryOf(r)
		j.seen.results = true
		j.needsFreshReplicas = true
	}
}
