package main

import (
	"encoding/json"
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	"github.com/jobkit/jobkit/examples/internal/kinds"
	"github.com/jobkit/jobkit/examples/internal/settings"
	"github.com/jobkit/jobkit/examples/operator/api/jobset/v1alpha2"
	v1 "github.com/jobkit/jobkit/examples/operator/api/kubeflow/v1"
	"github.com/jobkit/jobkit/gang"
	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/jax"
	"github.com/jobkit/jobkit/jobs/jobset"
	. "github.com/jobkit/jobkit/jobs/jobstest"
	"github.com/jobkit/jobkit/jobs/queue"
	"github.com/jobkit/jobkit/mpi"
	"github.com/jobkit/jobkit/pytorch"
	"github.com/jobkit/jobkit/status"
	"github.com/jobkit/jobkit/tensorflow"
)

var record = flag.String("record", "", "write new stored jobs into this folder of testdata/stored")

// A stored is a settled job and all that it owns, as a release wrote them.
type stored struct {
	Now        time.Time         `json:"now"`
	Volcano    bool              `json:"volcano,omitempty"`
	Queued     bool              `json:"queued,omitempty"`
	Supervised bool              `json:"supervised,omitempty"`
	Job        json.RawMessage   `json:"job"`
	Objects    []json.RawMessage `json:"objects"`
}

func (s stored) settings() *settings.Settings {
	var chosen settings.Settings
	if s.Volcano {
		chosen.Gang = ptr.To(gang.Volcano())
	}
	if s.Supervised {
		chosen.SupervisorImage = "jobkit-supervisor:dev"
	}
	return &chosen
}

func fullScheme(t *testing.T) *runtime.Scheme {
	t.Helper()
	scheme := runtime.NewScheme()
	must(t, clientgoscheme.AddToScheme(scheme))
	v1.AddToScheme(scheme)
	v1alpha2.AddToScheme(scheme)
	return scheme
}

// decodeWhole fails on a field that today's types would drop.
func decodeWhole(t *testing.T, scheme *runtime.Scheme, data []byte) jobs.Object {
	t.Helper()
	raw := &unstructured.Unstructured{}
	must(t, raw.UnmarshalJSON(data))
	typed, err := scheme.New(raw.GroupVersionKind())
	if err != nil {
		return raw
	}
	must(t, yaml.UnmarshalStrict(data, typed))
	return typed.(jobs.Object)
}

// TestStoredJobsAreLeftAsTheyAre replays every release's files. Never rewrite one:
// a change that fails here needs a migration.
func TestStoredJobsAreLeftAsTheyAre(t *testing.T) {
	scheme := fullScheme(t)
	if *record != "" {
		recordAll(t, scheme)
	}
	files, _ := filepath.Glob("testdata/stored/*/*.yaml")
	if len(files) == 0 {
		t.Fatal("there are no stored jobs")
	}
	for _, file := range files {
		t.Run(file, func(t *testing.T) {
			text, err := os.ReadFile(file)
			var s stored
			must(t, errors.Join(err, yaml.UnmarshalStrict(text, &s)))
			object := decodeWhole(t, scheme, s.Job).(kinds.Job)
			job := object.Describe(s.settings())
			if job.Owner = jobs.OwnerOf(object.GetObjectKind().GroupVersionKind(), object); s.Queued {
				job = queue.Granted(job)
			}
			snapshot := jobs.Snapshot{Now: s.Now, Live: true}
			for _, data := range s.Objects {
				if owned := decodeWhole(t, scheme, data); job.HasChildKind(owned.GetObjectKind().GroupVersionKind()) {
					snapshot.Children = append(snapshot.Children, job.ReadChild(owned))
				} else {
					snapshot.Objects = append(snapshot.Objects, owned)
				}
			}
			plan, err := jobs.Decide(job, snapshot)
			if strings.HasSuffix(file, "mpi-exec-restarting.yaml") {
				plan = withoutRoleMigration(t, plan)
			}
			plan = withoutLeadersService(t, job, plan)
			if strings.Contains(file, "mpi-v2beta1") {
				job.Status = withoutSelectors(job.Status)
			}
			if diff := cmp.Diff(jobs.Plan{Status: job.Status, RequeueAfter: plan.RequeueAfter}, plan); err != nil || diff != "" || job.Status.Failures == 0 {
				t.Errorf("%v, with %d failures: %s", err, job.Status.Failures, diff)
			}
		})
	}
}

// withoutLeadersService checks and removes the Service that a leader gains. Formats 1 and 2 had none unless a job asked.
func withoutLeadersService(t *testing.T, job jobs.Job, plan jobs.Plan) jobs.Plan {
	t.Helper()
	if len(plan.Ensure) != 1 {
		return plan
	}
	made := plan.Ensure[0]
	if service, ok := made.Object.(*corev1.Service); !ok || made.Replica == nil || made.Replica.Index != 0 || !strings.HasPrefix(service.Name, job.Owner.Name+"-") {
		t.Errorf("want a first replica's Service, got %v", made)
	}
	plan.Ensure = nil
	return plan
}

// withoutSelectors is a v2beta1 job's status as mpi-operator writes it. Format 2 gave it the selectors of v1.
func withoutSelectors(stored status.Job) status.Job {
	stored = *stored.DeepCopy()
	for role, replicas := range stored.ReplicaStatuses {
		replicas.Selector = ""
		stored.ReplicaStatuses[role] = replicas
	}
	return stored
}

// withoutRoleMigration checks and removes one write of an upgrade. Formats 1 and 2 left the
// names of pods that had gone in the launcher's Role, where anybody's pod could take them.
func withoutRoleMigration(t *testing.T, plan jobs.Plan) jobs.Plan {
	t.Helper()
	if len(plan.Update) != 1 {
		t.Fatalf("want one update, got %v", plan.Update)
	}
	want := plan.Update[0].Old.(*rbacv1.Role).DeepCopy()
	want.Rules = want.Rules[:1]
	if diff := cmp.Diff(jobs.Object(want), plan.Update[0].New); diff != "" {
		t.Error(diff)
	}
	plan.Update = nil
	return plan
}

func recordAll(t *testing.T, scheme *runtime.Scheme) {
	t.Helper()
	one, two, policy := Replicas(1, ""), Replicas(2, ""), jobs.RunPolicy{OnFailure: jobs.RestartJob}
	shared := Replicas(2, "")
	shared.Template.Annotations = map[string]string{"kubeshare/gpu_request": "0.5"}
	sharing := &v1.TFJob{Spec: tensorflow.Spec{RunPolicy: policy, ReplicaSpecs: Specs{"Worker": shared}}}
	sharing.Annotations = map[string]string{"DRAGON_KUBESHARE": "true"}
	mounting := Replicas(2, "")
	mounting.Template.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "kept", MountPath: "/kept"}, {Name: "own", MountPath: "/own"}}
	size := corev1.PersistentVolumeClaimSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources:   corev1.VolumeResourceRequirements{Requests: fixture.Resources("storage", "1Gi")},
	}
	claiming := policy
	claiming.VolumeClaims = []jobs.VolumeClaim{{Name: "kept", Spec: size, Retain: true}, {Name: "own", Spec: size, PerReplica: true}}
	commanded := Replicas(2, "")
	commanded.Template.Spec.Containers[0].Command = []string{"train"}
	watched := policy
	watched.ProgressDeadlineSeconds = ptr.To[int64](600)
	watched.AvoidNodes = &jobs.NodePolicy{}
	for name, c := range map[string]struct {
		stored
		job kinds.Job
	}{
		"pytorch":     {stored{Volcano: true}, &v1.PyTorchJob{Spec: pytorch.Spec{RunPolicy: policy, ReplicaSpecs: Specs{"Master": one, "Worker": two}}}},
		"tensorflow":  {stored{Queued: true}, &v1.TFJob{Spec: tensorflow.Spec{RunPolicy: policy, ReplicaSpecs: Specs{"Chief": one, "Worker": two}}}},
		"sharepods":   {stored{Queued: true}, sharing},
		"mpi-exec":    {stored{}, &v1.MPIJob{Spec: mpi.Spec{RunPolicy: policy, ReplicaSpecs: Specs{"Launcher": one, "Worker": two}}}},
		"mpi-ssh":     {stored{}, &v1.MPIJob{Spec: mpi.Spec{RunPolicy: policy, Transport: mpi.SSH, ReplicaSpecs: Specs{"Launcher": one, "Worker": two}}}},
		"mpi-v2beta1": {stored{}, &v1.MPIJob{Defaults: "v2beta1", Spec: mpi.Spec{RunPolicy: policy, ReplicaSpecs: Specs{"Launcher": one, "Worker": two}}}},
		"claims":      {stored{}, &v1.JAXJob{Spec: jax.Spec{RunPolicy: claiming, ReplicaSpecs: Specs{"Worker": mounting}}}},
		"supervised":  {stored{Supervised: true}, &v1.PyTorchJob{Spec: pytorch.Spec{RunPolicy: watched, ReplicaSpecs: Specs{"Worker": commanded}}}},
		"jobset": {stored{}, &v1alpha2.JobSet{Spec: jobset.Spec{
			ReplicatedJobs: []jobset.ReplicatedJob{fixture.Replicated("worker", 2)}, FailurePolicy: &jobset.FailurePolicy{MaxRestarts: 5, RestartStrategy: "BlockingRecreate"},
		}}},
	} {
		kinds, _, err := scheme.ObjectKinds(c.job)
		must(t, err)
		c.job.GetObjectKind().SetGroupVersionKind(kinds[0])
		c.job.SetName("j")
		job, opts := c.job.Describe(c.settings()), Options{Nodes: []*corev1.Node{fixture.Node("a", fixture.GPU, "1")}}
		opts.Nodes[0].Annotations = map[string]string{"kubeshare/gpu_info": "GPU-0:1000"}
		if job.Owner.Kind = kinds[0]; c.Queued {
			opts.Queue = &queue.Options{}
		}
		cluster := NewCluster(opts)
		run := cluster.Submit(job)
		save := func(moment string) Step {
			return func(*Run) error {
				c.Now = cluster.Now()
				return c.save(filepath.Join("testdata/stored", *record, name+"-"+moment+".yaml"), c.job, run)
			}
		}
		must(t, run.Do(Start(), Start(), Exit("worker-0", 1), Start(), Start(), Exit("worker-1", 0), save("running"), Linger(true), Preempt("worker-0"), save("restarting")))
	}
}

func (s stored) save(file string, object kinds.Job, run *Run) (err error) {
	owner := run.Job().Owner
	object.SetNamespace(owner.Namespace)
	object.SetUID(owner.UID)
	object.SetGeneration(owner.Generation)
	object.SetStatus(run.Status())
	owned := run.Objects()
	for _, child := range run.Children() {
		owned = append(owned, child.Object)
	}
	for _, o := range owned {
		if secret, ok := o.(*corev1.Secret); ok {
			o = &corev1.Secret{TypeMeta: secret.TypeMeta, ObjectMeta: secret.ObjectMeta, Type: secret.Type} // no key belongs in a repository
		}
		data, _ := json.Marshal(o)
		s.Objects = append(s.Objects, data)
	}
	s.Job, _ = json.Marshal(object)
	text, err := yaml.Marshal(s)
	if _, exists := os.Stat(file); err != nil || !errors.Is(exists, fs.ErrNotExist) {
		return errors.Join(err, fs.ErrExist)
	}
	return errors.Join(os.MkdirAll(filepath.Dir(file), 0o750), os.WriteFile(file, text, 0o600))
}
