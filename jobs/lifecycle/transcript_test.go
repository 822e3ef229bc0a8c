package lifecycle_test

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	diff "github.com/google/go-cmp/cmp"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/jobs/policy"
)

var update = flag.Bool("update", false, "rewrite the transcripts in testdata")

// happen does one command of a script, such as "exit worker-1 137".
func (w *world) happen(t *testing.T, command string) {
	words := append(strings.Fields(command), "", "")
	r := w.find(words[1])
	number, _ := strconv.ParseInt(words[2], 10, 32)
	switch words[0] {
	case "kubelets":
		w.kubelets()
	case "wait":
		d, _ := time.ParseDuration(words[1])
		w.now = w.now.Add(d)
	case "exit":
		if !w.exit(r, int32(number)) {
			t.Fatalf("%s does not run:\n%s", words[1], &w.log)
		}
	case "preempt":
		w.disrupt(r, "PreemptionByScheduler")
	case "vanish":
		id := r.ID
		w.replicas = slices.DeleteFunc(w.replicas, func(other lifecycle.Replica) bool { return other.ID == id })
	case "duplicate":
		w.replicas = append(w.replicas, lifecycle.Replica{ID: r.ID + "-twin", Role: r.Role, Index: r.Index, Attempt: r.Attempt})
	case "hang":
		r.Finding = &lifecycle.Finding{Reason: policy.ReasonNoProgress, PodIsSound: true}
	case "outdate":
		r.Outdated = true
	case "stick":
		w.stuck.Insert(r.ID)
	case "silence":
		w.silent.Insert(r.ID)
	case "suspend", "resume":
		w.spec.Suspend = words[0] == "suspend"
	case "invalid", "valid":
		w.spec.Doubts.Invalid = words[0] == "invalid"
	case "scale":
		w.spec.Roles[slices.IndexFunc(w.spec.Roles, func(role lifecycle.Role) bool { return role.Name == words[1] })].Replicas = int32(number)
	default:
		t.Fatalf("%q is no command", command)
	}
}

func workers(n int32) []lifecycle.Role {
	return []lifecycle.Role{{Name: "worker", Replicas: n, RestartPolicy: policy.RestartExitCode}}
}

// Each transcript has its script in the lines that are not indented. The commands of one line happen together.
func TestTranscripts(t *testing.T) {
	launched := append(workers(2), lifecycle.Role{Name: "launcher", Replicas: 1})
	helped := append(workers(1), lifecycle.Role{Name: "board", Replicas: 1, Optional: true}, lifecycle.Role{Name: "server", Replicas: 1, LongRunning: true})
	for name, spec := range map[string]lifecycle.Spec{
		"replica_restarts": {Roles: workers(2), Limits: policy.Limits{Failures: ptr.To[int32](2)}},
		"job_restarts":     {Roles: workers(3), OnFailure: policy.RestartJob},
		"in_place":         {Roles: workers(3), OnFailure: policy.RestartJob, RestartInPlace: true},
		"coupled":          {Roles: []lifecycle.Role{{Name: "worker", Replicas: 2, Coupled: true}}},
		"start_order": {
			Roles: launched, StartOrder: []lifecycle.Dependency{{Role: "launcher", After: "worker"}},
			SuccessRules: []policy.SuccessRule{{Roles: []string{"launcher"}}}, CleanPodPolicy: policy.CleanRunning,
		},
		"scaling":          {Roles: workers(2)},
		"suspension":       {Roles: workers(2), Hold: time.Minute, ActiveDeadlineSeconds: ptr.To[int64](600)},
		"suspend_in_place": {Roles: []lifecycle.Role{{Name: "worker", Replicas: 2, SuspendsInPlace: true}}, Suspend: true},
		"helpers":          {Roles: helped, Limits: policy.Limits{Failures: ptr.To[int32](0), Disruptions: ptr.To[int32](0)}},
		"startup_deadline": {Roles: workers(1), StartupDeadlineSeconds: ptr.To[int64](30)},
	} {
		t.Run(name, func(t *testing.T) {
			file := filepath.Join("testdata", name+".txt")
			want, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			w := newWorld(spec)
			for line := range strings.Lines(string(want)) {
				if strings.HasPrefix(line, " ") {
					continue
				}
				w.log.WriteString(line)
				if line = strings.TrimSpace(line); line == "" || strings.HasPrefix(line, "#") {
					continue
				}
				for command := range strings.SplitSeq(line, ",") {
					w.happen(t, command)
				}
				w.settle(t)
			}
			if *update {
				want = []byte(w.log.String())
				err = os.WriteFile(file, want, 0o600)
			}
			if difference := diff.Diff(string(want), w.log.String()); err != nil || difference != "" {
				t.Error(err, difference)
			}
		})
	}
}
