package jobs_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobstest"
)

func TestValidateNamesTheField(t *testing.T) {
	main := func(j *jobs.Job) *corev1.Container { return &j.Roles[1].Template.Spec.Containers[0] }
	rule := func(rule jobs.FailureRule) func(*jobs.Job) {
		return func(j *jobs.Job) { j.Policy.FailureRules = []jobs.FailureRule{rule} }
	}
	for want, edit := range map[string]func(*jobs.Job){
		"[Worker].replicas: Invalid value: 2000000000: a job may have at most 100000": func(j *jobs.Job) { j.Roles[1].Replicas = 2e9 },
		"at least one replica":      func(j *jobs.Job) { j.Roles[0].Replicas, j.Roles[1].Replicas = 0, 0 },
		"is the same role as":       func(j *jobs.Job) { j.Roles[0].Name = "worker" },
		"[Worker].restartPolicy":    func(j *jobs.Job) { j.Roles[1].RestartPolicy = "never" },
		"-worker-10\", which must":  func(j *jobs.Job) { j.Owner.Name, j.Roles[1].MaxReplicas = strings.Repeat("a", 54), 11 },
		"as with OwnerOf":           func(j *jobs.Job) { j.Owner = jobs.Owner{} },
		"Job.LabelPrefix":           func(j *jobs.Job) { j.LabelPrefix = "example.com/" },
		"rename the job":            func(j *jobs.Job) { j.Owner.Name = "a.b" },
		"set spec.runPolicy.subdom": func(j *jobs.Job) { j.Owner.Name = "7b" },
		"containers: Required":      func(j *jobs.Job) { j.Roles[1].Template.Spec.Containers = nil },
		"containers[0].image":       func(j *jobs.Job) { main(j).Image = "" },
		"128 KiB":                   func(j *jobs.Job) { main(j).Env = []corev1.EnvVar{{Name: "A", Value: strings.Repeat("x", 128<<10)}} },
		"a generated object may":    func(j *jobs.Job) { main(j).Args = []string{strings.Repeat("x", 1<<20)} },
		"must be below 8Ei":         func(j *jobs.Job) { main(j).Resources.Limits = fixture.Resources("cpu", "1e99999999") },
		"needs a limit of the same": func(j *jobs.Job) { main(j).Resources.Requests = fixture.Resources(fixture.GPU, "1") },
		"such as nvidia.com/gpu":    func(j *jobs.Job) { main(j).Resources.Limits = fixture.Resources("gpu", "1") },
		"leaves no room for the job's own": func(j *jobs.Job) {
			j.Roles[1].Template.Spec.DNSConfig = &corev1.PodDNSConfig{Searches: slices.Repeat([]string{strings.Repeat("a.", 101) + "a"}, 10)}
		},
		"runPolicy.cleanPodPolicy": func(j *jobs.Job) { j.Policy.CleanPodPolicy = "all" },
		"runPolicy.backoffLimit":   func(j *jobs.Job) { j.Policy.BackoffLimit = ptr.To[int32](-1) },
		"at most the job's 3 pods": func(j *jobs.Job) { j.Policy.SchedulingPolicy = &jobs.SchedulingPolicy{MinAvailable: ptr.To[int32](4)} },
		"failureRules[0].action":   rule(jobs.FailureRule{}),
		"roles[0]: Unsupported":    rule(jobs.FailureRule{Action: jobs.FailJob, Roles: []string{"PS"}}),
		"[0].container":            rule(jobs.FailureRule{Action: jobs.FailJob, Container: "mian"}),
		"messagePatterns[0]":       rule(jobs.FailureRule{Action: jobs.FailJob, MessagePatterns: []string{"("}}),
		"can never hold":           func(j *jobs.Job) { j.Policy.SuccessRules[0].AtLeast = ptr.To[int32](2) },
		"startOrder[1]: Forbidden: Master waiting for worker closes a cycle": func(j *jobs.Job) {
			j.Policy.StartOrder = []jobs.Dependency{{Role: "Worker", After: "Master"}, {Role: "Master", After: "worker"}}
		},
		"at most 64 roles": func(j *jobs.Job) {
			for i := range 63 {
				j.Roles = append(j.Roles, jobs.Role{Name: fmt.Sprint("r", i)})
			}
		},
	} {
		job := trio("", jobs.RunPolicy{})
		if edit(&job); !strings.Contains(fmt.Sprint(jobs.Validate(job)), want) {
			t.Errorf("want %q, got %.300v", want, jobs.Validate(job))
		}
	}
}

func TestASubdomainRescuesANameThatIsNoServices(t *testing.T) {
	job := trio("", jobs.RunPolicy{Subdomain: "llama"})
	job.Owner.Name = "7b"
	if errs := jobs.Validate(job); len(errs) > 0 || job.Address("Worker", 1) != "7b-worker-1.llama" {
		t.Errorf("got %v and %s", errs, job.Address("Worker", 1))
	}
}

func TestValidateUpdate(t *testing.T) {
	describe := func(suspend bool, pool, manager string) jobs.Job {
		job := jobstest.NewJob(jobstest.Specs{"Worker": jobstest.Replicas(1, "")}, jobs.RunPolicy{Suspend: suspend, ManagedBy: manager})
		job.Roles[0].Template.Spec.NodeSelector = map[string]string{"pool": pool}
		return job
	}
	for name, c := range map[string]struct {
		old, updated jobs.Job
		want         string
	}{
		"placement while suspended": {describe(true, "a", ""), describe(true, "b", ""), "[]"},
		"placement on resuming":     {describe(true, "a", ""), describe(false, "b", ""), "[]"},
		"placement on suspending":   {describe(false, "a", ""), describe(true, "b", ""), "[]"},
		"placement while running":   {describe(false, "a", ""), describe(false, "b", ""), "nodeSelector: Forbidden"},
		"an old mistake":            {describe(false, "?", ""), describe(true, "?", ""), "[]"},
		"a new mistake":             {describe(true, "?", ""), describe(true, "!", ""), `Invalid value: "!"`},
		"managedBy while suspended": {describe(true, "a", ""), describe(true, "a", "example.com/x"), "managedBy"},
	} {
		if got := fmt.Sprint(jobs.ValidateUpdate(c.old, c.updated)); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestOldMistakesCanBeRepairedOneByOne(t *testing.T) {
	main := func(j *jobs.Job) *corev1.Container { return &j.Roles[1].Template.Spec.Containers[0] }
	badRule := func(action jobs.Action) func(*jobs.Job) {
		return func(j *jobs.Job) {
			j.Policy.FailureRules = append(j.Policy.FailureRules, jobs.FailureRule{Action: action})
		}
	}
	mistakes := map[string]func(*jobs.Job){
		"the master's size": func(j *jobs.Job) { j.Roles[0].Replicas = -1 },
		"the workers' size": func(j *jobs.Job) { j.Roles[1].Replicas = -2 },
		"an image":          func(j *jobs.Job) { main(j).Image = "" },
		"a request":         func(j *jobs.Job) { main(j).Resources.Requests = fixture.Resources(fixture.GPU, "1") },
		"a limit":           func(j *jobs.Job) { main(j).Resources.Limits = fixture.Resources("cpu", "-1") },
		"the subdomain":     func(j *jobs.Job) { j.Policy.Subdomain = "Not valid" },
		"a rule":            badRule("One"),
		"another rule":      badRule("Two"),
		"the description":   func(j *jobs.Job) { j.Errors = field.ErrorList{field.Required(field.NewPath("spec", "x"), "")} },
		"a plugin's field":  failingWith(field.Required(field.NewPath("spec", "y"), "")),
	}
	with := func(names ...string) jobs.Job {
		job := trio("", jobs.RunPolicy{})
		for _, name := range names {
			mistakes[name](&job)
		}
		return job
	}
	for repaired := range mistakes {
		for kept := range mistakes {
			if kept == repaired {
				continue
			}
			if errs := jobs.ValidateUpdate(with(repaired, kept), with(kept)); len(errs) > 0 {
				t.Errorf("repairing %s is refused for %s: %v", repaired, kept, errs)
			}
			// A plugin sees only a job that is otherwise valid, so its mistakes cannot be told from old ones.
			if kept == "a plugin's field" {
				continue
			}
			if errs := jobs.ValidateUpdate(with(repaired), with(repaired, kept)); len(errs) == 0 {
				t.Errorf("spoiling %s is let pass beside %s", kept, repaired)
			}
			if errs := jobs.ValidateUpdate(with(repaired), with(kept)); len(errs) == 0 {
				t.Errorf("spoiling %s is let pass with the repair of %s", kept, repaired)
			}
		}
	}
}

func TestARepairedRoleNameMayUncoverItsTemplatesMistake(t *testing.T) {
	describe := func(key string) jobs.Job {
		workers := jobstest.Replicas(1, "")
		workers.Template.Spec.Containers[0].Image = ""
		job := jobs.Job{Owner: jobstest.Owner()}
		job.Roles, job.Errors = jobs.Roles(field.NewPath("spec"), jobstest.Specs{"Master": jobstest.Replicas(1, ""), key: workers}, jobs.Role{Name: "Master"}, jobs.Role{Name: "Worker"})
		return job
	}
	if errs := jobs.ValidateUpdate(describe("Workr"), describe("Worker")); len(errs) > 0 {
		t.Error(errs)
	}
}
