package jobs_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
)

// A limit is a value that is just valid, and one that is just not.
type limit struct {
	says           string
	valid, invalid func(*jobs.Job)
}

func limitOf[T any](says string, valid, invalid T, set func(*jobs.Job, T)) limit {
	return limit{says, func(j *jobs.Job) { set(j, valid) }, func(j *jobs.Job) { set(j, invalid) }}
}

func checkLimits(t *testing.T, limits ...limit) {
	t.Helper()
	for i, l := range limits {
		valid, invalid := trio("", jobs.RunPolicy{}), trio("", jobs.RunPolicy{})
		l.valid(&valid)
		l.invalid(&invalid)
		if errs := jobs.Validate(valid); len(errs) > 0 {
			t.Errorf("%d, %s: the valid job has %.300v", i, l.says, errs)
		}
		if errs := jobs.Validate(invalid); !strings.Contains(fmt.Sprint(errs), l.says) {
			t.Errorf("%d: want %q, got %.300v", i, l.says, errs)
		}
	}
}

func workerPod(j *jobs.Job) *corev1.PodSpec { return &j.Roles[1].Template.Spec }

func TestTheLimitsOfAPolicy(t *testing.T) {
	type rule = jobs.FailureRule
	setRule := func(j *jobs.Job, r rule) {
		r.Action = jobs.FailJob
		workerPod(j).InitContainers = []corev1.Container{{Name: "fetch", Image: "busybox"}}
		j.Policy.FailureRules = []rule{r}
	}
	type scheduling = jobs.SchedulingPolicy
	setScheduling := func(j *jobs.Job, p scheduling) {
		j.Roles[1].PodsPerReplica = 4
		j.Policy.SchedulingPolicy = &p
	}
	checkLimits(t,
		limitOf("at most the job's 9 pods", scheduling{MinAvailable: ptr.To[int32](9)}, scheduling{MinAvailable: ptr.To[int32](10)}, setScheduling),
		limitOf("priorityClass", scheduling{PriorityClass: "high"}, scheduling{PriorityClass: "High"}, setScheduling),
		limitOf("queue", scheduling{Queue: "team"}, scheduling{Queue: "my team"}, setScheduling),
		limitOf("disruption: Forbidden", rule{Container: "fetch"}, rule{Container: "fetch", Disruption: true}, setRule),
		limitOf("disruption: Forbidden", rule{OutOfMemory: true}, rule{OutOfMemory: true, Disruption: true}, setRule),
		limitOf("disruption: Forbidden", rule{Disruption: true}, rule{ExitCodes: []int32{1}, Disruption: true}, setRule),
		limitOf("is not a failure", rule{ExitCodes: []int32{1}}, rule{ExitCodes: []int32{0}}, setRule),
		limitOf("container", rule{Container: "fetch", Roles: []string{"Worker"}}, rule{Container: "fetch", Roles: []string{"Master"}}, setRule),
		limitOf("can never hold", int32(1), 2, func(j *jobs.Job, index int32) {
			j.Policy.SuccessRules = []jobs.SuccessRule{{Roles: []string{"Worker"}, Index: &index, AtLeast: ptr.To[int32](1)}}
		}),
		limitOf("Too many", 4096, 4097, func(j *jobs.Job, n int) { j.Policy.SuccessRules = slices.Repeat(j.Policy.SuccessRules, n) }),
		limitOf("closes a cycle", jobs.Dependency{Role: "Master", After: "Third"}, jobs.Dependency{Role: "Third", After: "Master"},
			func(j *jobs.Job, last jobs.Dependency) {
				j.Roles = append(j.Roles, jobs.Role{Name: "Third", Replicas: 1, Template: j.Roles[0].Template})
				j.Policy.StartOrder = []jobs.Dependency{{Role: "Master", After: "Worker"}, {Role: "Worker", After: "Third"}, last}
			}),
		limitOf("cannot go with servicePerReplica", false, true, func(j *jobs.Job, on bool) { j.Policy.Subdomain, j.Policy.ServicePerReplica = "ranks", on }),
		limitOf("subdomain: Invalid", "ranks", "7b", func(j *jobs.Job, name string) { j.Policy.Subdomain = name }),
	)
}

func TestTheLimitsOfRolesAndNames(t *testing.T) {
	setIndexes := func(j *jobs.Job, indexes []int32) { j.Roles[1].Indexes = indexes }
	checkLimits(t,
		limitOf("at most 64 roles", 62, 63, func(j *jobs.Job, more int) {
			for i := range more {
				j.Roles = append(j.Roles, jobs.Role{Name: fmt.Sprint("r", i), Template: &corev1.PodTemplateSpec{}})
			}
		}),
		limitOf("must ascend", []int32{0, 5}, []int32{5, 0}, setIndexes),
		limitOf("must ascend", []int32{0, 5}, []int32{-1, 5}, setIndexes),
		limitOf(`-worker-10"`, []int32{0, 9}, []int32{0, 10}, func(j *jobs.Job, indexes []int32) {
			j.Owner.Name, j.Roles[1].Indexes = strings.Repeat("a", 54), indexes
		}),
		limitOf("rename the job", 52, 53, func(j *jobs.Job, n int) { j.NoDNS, j.Owner.Name = true, "a."+strings.Repeat("a", n) }),
		limitOf("rename the job", true, false, func(j *jobs.Job, noDNS bool) { j.NoDNS, j.Owner.Name, j.Policy.Subdomain = noDNS, "a.b", "ranks" }),
		limitOf("rename the job", int32(0), 1, func(j *jobs.Job, n int32) {
			j.Roles = append(j.Roles, jobs.Role{Name: strings.Repeat("r", 63), Replicas: n, Template: j.Roles[0].Template})
		}),
	)
}

func TestTheLimitsOfATemplate(t *testing.T) {
	main := func(j *jobs.Job) *corev1.Container { return &workerPod(j).Containers[0] }
	setDNS := func(j *jobs.Job, config *corev1.PodDNSConfig) {
		workerPod(j).DNSPolicy, workerPod(j).DNSConfig = corev1.DNSNone, config
	}
	server := &corev1.PodDNSConfig{Nameservers: []string{"192.0.2.1"}}
	setSearches := func(j *jobs.Job, searches []string) {
		j.NoDNS, workerPod(j).DNSConfig = true, &corev1.PodDNSConfig{Searches: searches}
	}
	setMounts := func(j *jobs.Job, second string) {
		workerPod(j).Volumes = []corev1.Volume{{Name: "data"}}
		main(j).VolumeMounts = []corev1.VolumeMount{{Name: "data", MountPath: "/a"}, {Name: "data", MountPath: second}}
	}
	setPorts := func(j *jobs.Job, names [2]string) {
		main(j).Ports = []corev1.ContainerPort{{Name: names[0], ContainerPort: 1}, {Name: names[1], ContainerPort: 2}}
	}
	setRequests := func(j *jobs.Job, pairs []string) {
		main(j).Resources = corev1.ResourceRequirements{Requests: fixture.Resources(pairs...), Limits: fixture.Resources("cpu", "2")}
	}
	checkLimits(t,
		limitOf("needs a name server", server, nil, setDNS),
		limitOf("needs a name server", server, &corev1.PodDNSConfig{}, setDNS),
		limitOf("32 search domains", slices.Repeat([]string{"a"}, 32), slices.Repeat([]string{"a"}, 33), setSearches),
		limitOf("2048 characters", []string{strings.Repeat("a", 2048)}, []string{strings.Repeat("a", 2049)}, setSearches),
		limitOf("128 KiB", 128<<10-3, 128<<10-2, func(j *jobs.Job, n int) { main(j).Env = []corev1.EnvVar{{Name: "A", Value: strings.Repeat("x", n)}} }),
		limitOf("no other mount has", "/b", "/a", setMounts),
		limitOf("no other mount has", "/b", "", setMounts),
		limitOf("Duplicate", [2]string{"", ""}, [2]string{"web", "web"}, setPorts),
		limitOf("at most the limit", []string{"cpu", "2"}, []string{"cpu", "2001m"}, setRequests),
		limitOf("must not be negative", []string{"cpu", "0"}, []string{"cpu", "-1"}, setRequests),
		limitOf("hugepages-SIZE", []string{"hugepages-2Mi", "2Mi"}, []string{"hugepage", "2Mi"}, setRequests),
		limitOf("whole number", []string{"kubernetes.io/batch", "500m"}, []string{"example.com/card", "500m"}, setRequests),
	)
}
