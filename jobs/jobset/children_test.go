package jobset_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jobset"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/status"
)

const (
	prefix   = "jobset.sigs.k8s.io/"
	topology = "alpha.jobset.sigs.k8s.io/exclusive-topology"
)

// edited is a set of one Job a-0 and two Jobs b-0 and b-1, after an edit.
func edited(edit func(s *jobset.Spec, pod *corev1.PodSpec)) jobs.Job {
	spec := pair(jobset.Spec{})
	for i := range spec.ReplicatedJobs {
		spec.ReplicatedJobs[i].Template.Spec.Template.Spec.Containers[0].Command = []string{"train"}
	}
	edit(&spec, &spec.ReplicatedJobs[0].Template.Spec.Template.Spec)
	return fixture.JobSet(spec)
}

func unedited(*jobset.Spec, *corev1.PodSpec) {}

func firstJob(t *testing.T, job jobs.Job) *batchv1.Job {
	t.Helper()
	return Play(t, job).Children()[0].Object.(*batchv1.Job).DeepCopy()
}

func TestWhatAJobIsMadeWith(t *testing.T) {
	type edit = func(*jobset.Spec, *corev1.PodSpec)
	hostNetwork := func(policy corev1.DNSPolicy) edit {
		return func(_ *jobset.Spec, pod *corev1.PodSpec) { pod.HostNetwork, pod.DNSPolicy = true, policy }
	}
	failing := func(policy jobset.FailurePolicy) edit {
		return func(s *jobset.Spec, _ *corev1.PodSpec) { s.FailurePolicy = &policy }
	}
	exclusive := func(class string) edit {
		return func(s *jobset.Spec, pod *corev1.PodSpec) {
			s.ReplicatedJobs[0].Template.Annotations = map[string]string{topology: "rack"}
			pod.PriorityClassName = class
		}
	}
	dnsPolicy := func(j *batchv1.Job) any { return j.Spec.Template.Spec.DNSPolicy }
	ownAttempt := func(j *batchv1.Job) any { return j.Labels[prefix+"job-restart-attempt"] }
	replacement := func(j *batchv1.Job) any { return ptr.Deref(j.Spec.PodReplacementPolicy, "") }
	affinity := func(j *batchv1.Job) any {
		pod := j.Spec.Template
		with := pod.Spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution[0]
		without := pod.Spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution[0].LabelSelector.MatchExpressions
		own := with.LabelSelector.MatchExpressions[0].Values[0] == pod.Labels[prefix+"job-key"]
		return fmt.Sprintf("%s %t %s %s %s", with.TopologyKey, own, without[1].Operator, without[2].Operator, pod.Labels[prefix+"priority-class"])
	}
	for name, c := range map[string]struct {
		edit edit
		read func(*batchv1.Job) any
		want string
	}{
		"a suspended set's Job is suspended": {func(s *jobset.Spec, _ *corev1.PodSpec) { s.Suspend = true }, func(j *batchv1.Job) any { return *j.Spec.Suspend }, "true"},
		"pods restart on failure by default": {func(_ *jobset.Spec, pod *corev1.PodSpec) { pod.RestartPolicy = "" }, func(j *batchv1.Job) any { return j.Spec.Template.Spec.RestartPolicy }, "OnFailure"},
		"a set with no DNS gives no subdomain": {
			func(s *jobset.Spec, _ *corev1.PodSpec) {
				s.Network = &jobset.Network{EnableDNSHostnames: ptr.To(false)}
			},
			func(j *batchv1.Job) any { return j.Spec.Template.Spec.Subdomain }, "",
		},
		"the host's network keeps the cluster's DNS":    {hostNetwork(""), dnsPolicy, "ClusterFirstWithHostNet"},
		"a DNS policy of the user's stands":             {hostNetwork(corev1.DNSDefault), dnsPolicy, "Default"},
		"other pods get no DNS policy":                  {unedited, dnsPolicy, ""},
		"in place, a replacement waits for the old pod": {failing(jobset.FailurePolicy{RestartStrategy: jobset.InPlaceRestart}), replacement, "Failed"},
		"otherwise the Job decides that":                {failing(jobset.FailurePolicy{}), replacement, ""},
		"a Job that may restart alone has its attempt":  {failing(jobset.FailurePolicy{Rules: []jobset.FailureRule{{Action: jobset.RestartJob}}}), ownAttempt, "0"},
		"a Job that may not has none":                   {failing(jobset.FailurePolicy{Rules: []jobset.FailureRule{{Action: jobset.FailJobSet}}}), ownAttempt, ""},
		"an exclusive Job keeps others out":             {exclusive(""), affinity, "rack true NotIn DoesNotExist "},
		"it keeps out only its own priority class":      {exclusive("high"), affinity, "rack true NotIn In high"},
	} {
		if got := fmt.Sprint(c.read(firstJob(t, edited(c.edit)))); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestTheSetsService(t *testing.T) {
	job := edited(unedited)
	service := fixture.Find[*corev1.Service](Play(t, job).Objects())
	if spec := service.Spec; spec.ClusterIP != corev1.ClusterIPNone || !spec.PublishNotReadyAddresses || spec.Selector[prefix+"jobset-name"] != "j" {
		t.Errorf("got %+v", spec)
	}
	theirs := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: "j"}}
	if err := NewCluster(Options{}).Submit(job).Do(Delete("Service", "j"), Put(theirs), Want(status.Stalled, jobset.ReasonServiceMismatch)); err != nil {
		t.Error(err)
	}
}

func TestHowAJobIsRead(t *testing.T) {
	label := func(key, value string) func(*batchv1.Job) {
		return func(j *batchv1.Job) { j.Labels[prefix+key] = value }
	}
	condition := func(kind batchv1.JobConditionType, holds corev1.ConditionStatus, reason string) func(*batchv1.Job) {
		return func(j *batchv1.Job) {
			j.Status.Conditions = append(j.Status.Conditions, batchv1.JobCondition{Type: kind, Status: holds, Reason: reason, LastTransitionTime: metav1.NewTime(Epoch())})
		}
	}
	deleted := func(after time.Duration) func(*batchv1.Job) {
		return func(j *batchv1.Job) { j.DeletionTimestamp = ptr.To(metav1.NewTime(Epoch().Add(after))) }
	}
	suspend := func(j *batchv1.Job) { j.Spec.Suspend = ptr.To(true) }
	failed := condition(batchv1.JobFailed, corev1.ConditionTrue, batchv1.JobReasonPodFailurePolicy)
	job := edited(unedited)
	running := firstJob(t, job)
	type edits = []func(*batchv1.Job)
	for want, edits := range map[string]edits{
		"active":          {condition(batchv1.JobFailed, corev1.ConditionFalse, "")},
		"":                {func(j *batchv1.Job) { j.Status.Active = 0 }},
		"active unmarked": {func(j *batchv1.Job) { delete(j.Labels, prefix+"job-index") }},
		"active ended":    {condition(batchv1.JobSuccessCriteriaMet, corev1.ConditionTrue, "")},
		"ended":           {suspend, failed, func(j *batchv1.Job) { j.Status.Active = 0 }},

		"active ended Failure":    {failed, deleted(time.Second)},
		"active ended Disruption": {failed, deleted(0)},
		"ended Failure":           {suspend, condition(batchv1.JobFailed, corev1.ConditionTrue, batchv1.JobReasonDeadlineExceeded), func(j *batchv1.Job) { j.Status.Active = 0 }},

		"active its name is not a replica's":                       {func(j *batchv1.Job) { j.Name, j.Status.Active = "other", 1 }},
		`active its label ` + prefix + `replicatedjob-name is "b"`: {label("replicatedjob-name", "b")},
		`active its label ` + prefix + `job-index is "1"`:          {label("job-index", "1")},
		`active its label ` + prefix + `restart-attempt is "x"`:    {label("restart-attempt", "x")},
	} {
		batch := running.DeepCopy()
		for _, edit := range edits {
			edit(batch)
		}
		child := job.ReadChild(batch)
		var got []string
		for _, fact := range []struct {
			word  string
			holds bool
		}{{"active", child.Active}, {"ended", child.Ended}, {"unmarked", child.Unmarked}, {child.Damage, child.Damage != ""}} {
			if fact.holds {
				got = append(got, fact.word)
			}
		}
		if child.Result != nil {
			got = append(got, string(child.Result.Outcome))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if child := job.ReadChild(&corev1.Pod{}); !strings.Contains(child.Damage, "not a batch Job") {
		t.Errorf("a pod is read as %+v", child)
	}
}

func TestAResumedJobTakesWhatMayChange(t *testing.T) {
	nodes := &corev1.NodeAffinity{PreferredDuringSchedulingIgnoredDuringExecution: []corev1.PreferredSchedulingTerm{{Weight: 1}}}
	near := &corev1.PodAffinity{PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{{Weight: 1}}}
	apart := &corev1.PodAntiAffinity{PreferredDuringSchedulingIgnoredDuringExecution: []corev1.WeightedPodAffinityTerm{{Weight: 1}}}
	for name, c := range map[string]struct {
		before, after *corev1.Affinity
		sameJob       bool
	}{
		"no affinity":                 {sameJob: true},
		"a new node affinity":         {after: &corev1.Affinity{NodeAffinity: nodes}, sameJob: true},
		"one beside a pod affinity":   {&corev1.Affinity{PodAffinity: near}, &corev1.Affinity{PodAffinity: near, NodeAffinity: nodes}, true},
		"a node affinity that goes":   {&corev1.Affinity{NodeAffinity: nodes}, &corev1.Affinity{}, true},
		"a new pod affinity":          {after: &corev1.Affinity{PodAffinity: near}},
		"a new affinity against pods": {after: &corev1.Affinity{PodAntiAffinity: apart}},
	} {
		t.Run(name, func(t *testing.T) {
			have := firstJob(t, edited(func(s *jobset.Spec, pod *corev1.PodSpec) { s.Suspend, pod.Affinity = true, c.before }))
			job := edited(func(s *jobset.Spec, pod *corev1.PodSpec) {
				s.ReplicatedJobs[0].Template.Labels = map[string]string{"team": "a"}
				s.ReplicatedJobs[0].Template.Spec.Template.Labels = map[string]string{"team": "a"}
				pod.NodeSelector, pod.Affinity = map[string]string{"pool": "a"}, c.after
				pod.Tolerations, pod.SchedulingGates = []corev1.Toleration{{Key: "gpu"}}, []corev1.PodSchedulingGate{{Name: "gate"}}
			})
			want := firstJob(t, job)
			if same := have.Annotations[prefix+"template-hash"] == want.Annotations[prefix+"template-hash"]; same != c.sameJob {
				t.Fatalf("the Job can resume: %t", same)
			}
			update, ready := job.ChildKind().Resume(have, want)
			got := update.New.(*batchv1.Job)
			if diff := cmp.Diff(want.Spec.Template, got.Spec.Template); c.sameJob && (diff != "" || !ready || got.Labels["team"] != "a") {
				t.Error(diff, got.Labels)
			}
			have.Status.Terminating = ptr.To[int32](1)
			if _, ready := job.ChildKind().Resume(have, want); ready {
				t.Error("it resumes while a pod is left")
			}
		})
	}
}
