package supervisor_test

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/protocol"
	"github.com/jobkit/jobkit/jobs/supervisor"
)

func setupOf(name string) supervisor.Setup {
	return supervisor.Setup{Options: supervisor.Options{Image: "supervisor", URL: "http://operator"}, Secret: types.NamespacedName{Namespace: "team", Name: name}}
}

func podWith(command ...string) *corev1.Pod {
	return &corev1.Pod{Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Command: command}}}}
}

// jobOf has one batch Job of two pods, whose UID is the job's name.
func jobOf(t testing.TB, name string) supervisor.Job {
	pod := podWith("train")
	key, err := supervisor.NewKey(rand.Reader)
	if err = errors.Join(err, supervisor.Wrap(pod, setupOf(name))); err != nil {
		t.Fatal(err)
	}
	batch := &batchv1.Job{Spec: batchv1.JobSpec{Completions: ptr.To[int32](2), Template: corev1.PodTemplateSpec{Spec: pod.Spec}}}
	batch.UID = types.UID(name)
	return supervisor.Job{Secret: setupOf(name).Secret, Key: key, Children: []supervisor.Child{{Object: batch, Order: supervisor.Order{Start: true}}}}
}

func post(hub *supervisor.Hub, to supervisor.Job, key []byte, body []byte) int {
	request := httptest.NewRequest(http.MethodPost, protocol.Path+to.Secret.String(), bytes.NewReader(protocol.SealReport(key, body)))
	answer := httptest.NewRecorder()
	hub.ServeHTTP(answer, request)
	return answer.Code
}

func encoded(report protocol.Report) []byte {
	body, _ := json.Marshal(report)
	return body
}

func TestBadReportsChangeNothing(t *testing.T) {
	hub, victim, other := supervisor.NewHub(nil), jobOf(t, "victim"), jobOf(t, "other")
	hub.Direct(victim)
	hub.Direct(other)
	own, others := victim.Key[protocol.KeyFile], other.Key[protocol.KeyFile]
	running := protocol.Report{Child: "victim", Pod: "p", Sequence: 5, State: protocol.Running, StartAge: time.Second}
	post(hub, victim, own, encoded(running))
	before := hub.Direct(victim)
	crash := func(edit func(*protocol.Report)) []byte {
		report := protocol.Report{Child: "victim", Pod: "p", Sequence: 6, State: protocol.Failed, Code: 1, StartAge: time.Second}
		edit(&report)
		return encoded(report)
	}
	plain := crash(func(*protocol.Report) {})
	for name, code := range map[string]int{
		"another job's key":        post(hub, victim, others, plain),
		"no key":                   post(hub, victim, nil, plain),
		"sent to the sender's job": post(hub, other, others, plain),
		"an old report":            post(hub, victim, own, crash(func(r *protocol.Report) { r.Sequence = 5 })),
		"an index out of range":    post(hub, victim, own, crash(func(r *protocol.Report) { r.Index = 2 })),
		"an unknown state":         post(hub, victim, own, crash(func(r *protocol.Report) { r.State = "Dancing" })),
		"not JSON":                 post(hub, victim, own, []byte("{")),
		"too large":                post(hub, victim, own, append(bytes.Repeat([]byte(" "), protocol.MaxBody), plain...)),
	} {
		if code == http.StatusOK {
			t.Errorf("%s was accepted", name)
		}
	}
	if diff := cmp.Diff(before, hub.Direct(victim)); diff != "" {
		t.Error(diff)
	}
	if post(hub, victim, own, plain); hub.Direct(victim)[0].Result == nil {
		t.Error("the true report was not accepted")
	}
}

func TestABatchJobIsAllOfItsPods(t *testing.T) {
	hub, job := supervisor.NewHub(nil), jobOf(t, "j")
	hub.Direct(job)
	var sequence int64
	report := func(pod string, index, attempt int32, state protocol.State) *supervisor.Process {
		sequence++
		r := protocol.Report{Child: "j", Pod: pod, Born: int64(pod[0]), Sequence: sequence, Index: index, Attempt: attempt, State: state}
		if state == protocol.Running {
			r.StartAge = time.Second
		}
		post(hub, job, job.Key[protocol.KeyFile], encoded(r))
		return hub.Direct(job)[0]
	}
	report("a", 0, 0, protocol.Running)
	if p := report("b", 1, 0, protocol.Running); p.Idle || p.Activity.Started.IsZero() {
		t.Errorf("both run, and got %+v", p)
	}
	if p := report("c", 1, protocol.NoAttempt, protocol.Waiting); p.Result == nil || p.Result.Reason != supervisor.ReasonPodLost {
		t.Errorf("a pod was replaced, and got %+v", p)
	}
	job.Children[0].Order = supervisor.Order{Attempt: 1}
	hub.Direct(job)
	job.Children[0].Order = supervisor.Order{Start: true} // as from a stale cache
	if p := report("c", 1, 1, protocol.Waiting); p.Stopped || p.Result != nil || p.Attempt != 1 {
		t.Errorf("one has stopped, and got %+v", p)
	}
	report("b", 1, 0, protocol.Running) // late
	if p := report("a", 0, 1, protocol.Waiting); !p.Stopped {
		t.Errorf("both have stopped, and got %+v", p)
	}
}

func TestWrap(t *testing.T) {
	if err := supervisor.Wrap(podWith(), setupOf("j")); !errors.Is(err, supervisor.ErrNoCommand) {
		t.Errorf("with no command, got %v", err)
	}
	pod := podWith("train", "$$(JOB_ATTEMPT)", "$(HOME)")
	if err := supervisor.Wrap(pod, setupOf("j")); err != nil {
		t.Fatal(err)
	}
	once := pod.DeepCopy()
	if err := supervisor.Wrap(pod, setupOf("j")); err != nil || !cmp.Equal(once, pod) {
		t.Errorf("wrapping twice: %v, %s", err, cmp.Diff(once, pod))
	}
	if diff := cmp.Diff([]string{protocol.Program, "run", "train", "$$(JOB_ATTEMPT)", "$(HOME)"}, pod.Spec.Containers[0].Command); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyAPodsOwnSharedMemoryIsCleared(t *testing.T) {
	mounting := func(path string, source corev1.VolumeSource) func(*corev1.PodSpec) {
		return func(pod *corev1.PodSpec) {
			pod.Volumes = []corev1.Volume{{Name: "v", VolumeSource: source}}
			pod.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "v", MountPath: path}}
		}
	}
	host := corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{}}
	for name, c := range map[string]struct {
		edit func(*corev1.PodSpec)
		want []string
	}{
		"an emptyDir":           {mounting("/dev/shm", corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}), []string{"/dev/shm", "/dev/mqueue"}},
		"the node's /dev/shm":   {mounting("/dev/shm/", host), []string{"/dev/mqueue"}},
		"the node's whole /dev": {mounting("/dev", host), nil},
		"the node's IPC":        {func(pod *corev1.PodSpec) { pod.HostIPC = true }, nil},
	} {
		pod := podWith("train")
		c.edit(&pod.Spec)
		var config protocol.Config
		err := errors.Join(supervisor.Wrap(pod, setupOf("j")), json.Unmarshal([]byte(pod.Spec.Containers[0].Env[0].Value), &config))
		if err != nil || !slices.Equal(config.MemoryFolders, c.want) {
			t.Errorf("%s: got %q, %v", name, config.MemoryFolders, err)
		}
	}
}

func TestANewHubNoticesAPodThatWasReplacedWhileNoneListened(t *testing.T) {
	for _, hasRun := range []bool{false, true} {
		hub, job := supervisor.NewHub(nil), jobOf(t, "j")
		job.Children[0].HasRun = hasRun
		hub.Direct(job)
		key := job.Key[protocol.KeyFile]
		post(hub, job, key, encoded(protocol.Report{Child: "j", Pod: "old", State: protocol.Running, StartAge: time.Hour}))
		if result := hub.Direct(job)[0].Result; result != nil {
			t.Errorf("a pod that runs on is taken for %+v", result)
		}
		post(hub, job, key, encoded(protocol.Report{Child: "j", Pod: "new", Index: 1, Attempt: protocol.NoAttempt, State: protocol.Waiting}))
		if result := hub.Direct(job)[0].Result; (result != nil) != hasRun {
			t.Errorf("with HasRun %v, got %+v", hasRun, result)
		}
	}
}

func TestANewHubAwaitsOnlyTheSupervisorsThatRanBeforeIt(t *testing.T) {
	hub, job := supervisor.NewHub(nil), jobOf(t, "j")
	batch := job.Children[0].Object.(*batchv1.Job)
	batch.Status.Active = 2
	job.Children[0].HasRun = true
	for index, want := range []bool{true, true, false} {
		if got := hub.Direct(job)[0].Unreported; got != want {
			t.Errorf("with %d of a batch Job's 2 pods heard, got %t", index, got)
		}
		report := protocol.Report{Child: "j", Pod: "p", Sequence: 1, Index: int32(index), State: protocol.Running, StartAge: time.Second}
		post(hub, job, job.Key[protocol.KeyFile], encoded(report))
	}

	// One that starts later and is never heard may have no way to the hub, and is not to excuse every crash.
	pod := &corev1.Pod{Spec: batch.Spec.Template.Spec}
	job.Children[0] = supervisor.Child{Object: pod}
	hub.Direct(job)
	pod.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "main", State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}}}
	if hub.Direct(job)[0].Unreported || !supervisor.NewHub(nil).Direct(job)[0].Unreported {
		t.Error("a pod is to be awaited by a hub that first sees it running, and by no other")
	}
}
