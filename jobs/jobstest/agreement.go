package jobstest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/jobs/pods"
)

// frameworkVariables are those of PyTorch's on which a job's pods must agree.
var frameworkVariables = []string{"MASTER_ADDR", "MASTER_PORT", "PET_MASTER_ADDR", "PET_MASTER_PORT", "PET_RDZV_ENDPOINT", "PET_RDZV_ID"}

// checkAgreement holds a new pod against those of its attempt that still run.
func (c *Cluster) checkAgreement(run *Run, made *record) {
	if run.job.HasSpares() {
		return // its pods learn of the world at each start, which checkRanks sees
	}
	own := worldOf(run, made, c.chaos.shared)
	for _, peer := range run.children() {
		runs := !peer.ended() && peer.fault == nil && peer.object.GetDeletionTimestamp() == nil && !retired(run.job.Status, peer.Replica)
		if !runs || !run.isTraceable(peer) {
			continue
		}
		theirs := worldOf(run, peer, c.chaos.shared)
		for _, name := range slices.Sorted(maps.Keys(own)) {
			if value, knows := theirs[name]; knows && value != own[name] {
				c.violate("%s was made with %s %q, and its peer %s has %q", made.object.GetName(), name, own[name], peer.object.GetName(), value)
			}
		}
	}
}

// worldOf is what a child's pod has been told of its peers: some variables, and each address in TF_CONFIG.
func worldOf(run *Run, r *record, shared []string) map[string]string {
	main := pods.Main(&r.pod.Spec, run.job.Role(r.Role).MainContainer)
	world := map[string]string{}
	for _, name := range shared {
		if variable := podspec.FindEnv(main, name); variable != nil {
			world[name] = variable.Value
		}
	}

	var config struct{ Cluster map[string]json.RawMessage }
	_ = json.Unmarshal([]byte(podspec.EnvValue(main, "TF_CONFIG")), &config) // most pods have none
	for kind, tasks := range config.Cluster {
		var addresses []string
		_ = json.Unmarshal(tasks, &addresses) // a sparse worker lists only itself, in a map
		for index, address := range addresses {
			world[fmt.Sprint("the address of ", kind, " ", index)] = address
		}
	}
	return world
}

// worldVariables are those on which the ranks of a job with spares must agree, beside frameworkVariables.
var worldVariables = []string{"WORLD_SIZE", "PET_NNODES", "COORDINATOR_ADDRESS", "COORDINATOR_PORT", "NUM_PROCESSES"}

// checkRanks holds a program that starts in a job with spares against those that run. No rank may be held
// twice, all must agree on the world, and its address must be that of the pod which has rank 0.
func (c *Cluster) checkRanks(started *record) {
	own, name := started.process.variables, started.object.GetName()
	if own == nil {
		return
	}
	leader, _, _ := strings.Cut(cmp.Or(own["MASTER_ADDR"], own["COORDINATOR_ADDRESS"]), ".")
	if isFirst := cmp.Or(own["RANK"], own["PROCESS_ID"]) == "0"; leader != "" && isFirst != (leader == name) {
		c.violate("%s has the rank %s, and takes %s for rank 0", name, own["JOB_RANK"], leader)
	}
	for _, other := range started.run.children() {
		if other == started || !other.isAlive() || other.process.variables == nil || started.run.isOutOfSight(other) {
			continue
		}
		theirs := other.process.variables
		if rank := own["JOB_RANK"]; rank != "" && other.Role == started.Role && theirs["JOB_RANK"] == rank {
			c.violate("%s and %s both have the rank %s", other.object.GetName(), name, rank)
		}
		for _, variable := range slices.Concat(frameworkVariables, worldVariables) {
			if value, knows := theirs[variable]; knows && own[variable] != "" && value != own[variable] {
				c.violate("%s started with %s %q, and its peer %s has %q", name, variable, own[variable], other.object.GetName(), value)
			}
		}
	}
}
