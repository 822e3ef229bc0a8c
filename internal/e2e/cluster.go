//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

const (
	tick = 100 * time.Millisecond
	// dnsDelay is how long after a pod starts its record appears, which brings out races.
	dnsDelay = 1500 * time.Millisecond
	timeout  = 12 * time.Minute
)

// A Job is a job whose pods run. Their exits go back through jobs.Decide.
type Job struct {
	*jobstest.Run
	t       *testing.T
	cluster *jobstest.Cluster
	folder  string

	// mu guards these against the server of kubectl exec.
	mu      sync.Mutex
	pods    map[types.UID]*pod
	objects []jobs.Object
}

// Submit starts a job. An image is the name of a folder in [Frameworks], or "debian".
func Submit(t *testing.T, job jobs.Job) *Job {
	t.Helper()
	folder, err := os.MkdirTemp(scratch, "job-")
	if err != nil {
		t.Fatal(err)
	}
	j := &Job{t: t, cluster: jobstest.NewCluster(jobstest.Options{}), folder: folder, pods: map[types.UID]*pod{}}
	j.Run = j.cluster.Submit(job)
	j.serveExec()
	t.Cleanup(func() {
		records.Store(&map[string][4]byte{})
		for _, p := range j.pods {
			p.stop()
		}
		if t.Failed() {
			t.Logf("%s\n%.20000s", j.cluster.Timeline(), j.log())
		}
	})
	return j
}

// Until runs the job until a condition holds, and fails the test if the job fails.
func (j *Job) Until(holds func() bool) {
	j.t.Helper()
	for end := time.Now().Add(timeout); ; time.Sleep(tick) {
		err := errors.Join(j.cluster.Wait(tick), j.sync())
		switch s := j.Status(); {
		case err != nil:
			j.t.Fatal(err)
		case holds():
			return
		case s.Is(status.Failed) || s.Is(status.Stalled) || time.Now().After(end):
			j.t.Fatalf("the job is %s", s.State())
		}
	}
}

// Lines returns what follows a word on each line of output that starts with it, sorted.
func (j *Job) Lines(word string) []string {
	var lines []string
	for _, match := range regexp.MustCompile(`(?m)`+word+` (.*)\n`).FindAllStringSubmatch(j.log(), -1) {
		lines = append(lines, match[1])
	}
	slices.Sort(lines)
	return lines
}

// WantResults runs the job to success, and holds its RESULT lines against those wanted.
func (j *Job) WantResults(want ...string) {
	j.t.Helper()
	j.Until(func() bool { return j.Status().Is(status.Succeeded) })
	// The replica that decides success may finish before the others have printed.
	for end := time.Now().Add(20 * time.Second); len(j.Lines("RESULT")) < len(want) && time.Now().Before(end); {
		time.Sleep(tick)
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), j.Lines("RESULT")); diff != "" {
		j.t.Error(diff)
	}
}

func (j *Job) log() string {
	var all strings.Builder
	files, _ := filepath.Glob(filepath.Join(j.folder, "*", "log")) // the pattern is well formed
	for _, file := range files {
		if text, _ := os.ReadFile(file); len(text) > 0 {
			fmt.Fprintf(&all, "== %s\n%s", filepath.Base(filepath.Dir(file)), text)
		}
	}
	return all.String()
}

// sync plays the kubelets and the DNS controller once.
func (j *Job) sync() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	children := j.Children()
	j.objects = j.Objects()
	for uid, p := range j.pods {
		if !slices.ContainsFunc(children, func(c jobs.Child) bool { return c.Object.GetUID() == uid }) {
			p.stop()
			delete(j.pods, uid)
		}
	}

	var steps []jobstest.Step
	published := map[string][4]byte{}
	for _, child := range children {
		uid, name := child.Object.GetUID(), strings.TrimPrefix(child.Object.GetName(), j.Job().Owner.Name+"-")
		if j.pods[uid] == nil {
			p, err := startPod(j.folder, child.Object.(*corev1.Pod), j.objects)
			if err != nil {
				return err
			}
			j.pods[uid] = p
		}
		p := j.pods[uid]
		if code := p.exit.Load(); code != nil && !child.Ended {
			steps = append(steps, jobstest.Exit(name, *code))
		} else if p.main.Load() != 0 && !child.Ready && !child.Ended {
			steps = append(steps, jobstest.Start(name))
		}
		if !child.Ended && time.Since(p.started) > dnsDelay && j.publishes(p.Pod, child.Ready) {
			published[p.fullName()+"."] = p.address
		}
	}
	records.Store(&published)
	return j.Do(jobstest.Together(steps...))
}

func (j *Job) publishes(pod *corev1.Pod, ready bool) bool {
	return slices.ContainsFunc(j.objects, func(object jobs.Object) bool {
		service, ok := object.(*corev1.Service)
		return ok && service.Name == pod.Spec.Subdomain && pod.Spec.Hostname != "" && (ready || service.Spec.PublishNotReadyAddresses) &&
			labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(pod.Labels))
	})
}
