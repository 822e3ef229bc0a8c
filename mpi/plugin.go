package mpi

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/internal/protocol"
	"github.com/jobkit/jobkit/jobs"
	"github.com/jobkit/jobkit/jobs/pods"
)

// A plugin wires an MPIJob through a Setup with Kubeflow's names.
type plugin struct {
	spec *Spec
	opts Options
	// hasSpares is set if the hostfile may change under a launcher that restarts in place.
	hasSpares bool
}

// Plugin wires the roles Launcher and Worker of any job, and leaves its other roles alone. It
// reads neither the spec's roles nor its run policy, so give the job its own success rule and
// start order. For roles with other names, see [jobs.ForRoles].
func (s *Spec) Plugin(opts Options) jobs.Plugin {
	return plugin{spec: s.withDefaults(opts), opts: opts}
}

func (p plugin) Wire(t jobs.Topology) (jobs.Wiring, error) {
	p.hasSpares = t.Job.HasSpares()
	return jobs.ByRank(jobs.PluginFunc(p.wireRanks)).Wire(t)
}

func (p plugin) wireRanks(t jobs.Topology) (jobs.Wiring, error) {
	job := t.Job
	if job.Role(Launcher).Name == "" {
		return jobs.Wiring{}, errors.New("MPI needs a role named Launcher: name yours so with jobs.ForRoles")
	}
	if errs := p.spec.validate(job); len(errs) > 0 {
		return jobs.Wiring{}, errs.ToAggregate()
	}
	running, _ := t.Peer(Worker)
	p.spec = p.spec.likeRunning(t)
	worker := job.Role(Worker)
	setup := p.setupOf(job)
	if err := p.checkSize(job, setup); err != nil {
		return jobs.Wiring{}, err
	}
	setup.Workers = p.hostNames(job, worker.Members())
	files, err := setup.Files(p.hostNames(job, slices.Values(readyWorkers(t))))
	if err != nil {
		return jobs.Wiring{}, err
	}

	var workerSpec *corev1.PodSpec
	if running.Pod != nil {
		workerSpec = &running.Pod.Spec // the launcher dials the port on which the workers listen now
	} else if worker.Replicas > 0 {
		workerSpec = &worker.Template.Spec
	}
	// Files has checked the setup, and it is given the pod's own names, so neither call can fail.
	wiring := jobs.Wiring{Edit: func(d jobs.Draft) {
		own := setup
		switch d.Role {
		case job.Role(Launcher).Name:
			own.LauncherContainer = d.Main().Name
			own.ServiceAccount = cmp.Or(accountOf(&d.Pod.Spec), setup.ServiceAccount)
			_ = own.WireLauncher(&d.Pod.Spec, workerSpec)
			if p.hasSpares {
				jobs.AddEnv(d.Main(), jobs.Env(protocol.AwaitedVariable, protocol.Digest(files[hostfileKey])+" "+configFolder+"/"+hostfileKey))
			}
		case worker.Name:
			own.WorkerContainer = d.Main().Name
			_ = own.WireWorker(&d.Pod.Spec)
		}
	}}
	if setup.Transport == SSH {
		wiring.Resources = []jobs.Resource{keysResource(job, setup.Secret)}
		wiring.Warnings = sshWarnings(job, setup)
		wiring.Ports = map[string][]int32{worker.Name: sshPorts(worker.Main())}
	} else if wiring.Resources, err = execResources(t, setup); err != nil {
		return jobs.Wiring{}, err
	}
	configMap := labelled(job, corev1.SchemeGroupVersion.WithKind("ConfigMap"), setup.ConfigMap, func(cm *corev1.ConfigMap) {
		cm.Data = labels.Merge(cm.Data, files)
	})
	wiring.Resources = append(wiring.Resources, configMap)
	return wiring, nil
}

// readyWorkers asks the pods, since under mpi-operator's rules a replica counts as ready once it runs.
func readyWorkers(t jobs.Topology) []int32 {
	if t.Job.Dialect.ReadsPhases {
		t.Children = slices.DeleteFunc(slices.Clone(t.Children), func(child jobs.Child) bool { return child.Pod != nil && !pods.Ready(child.Pod) })
	}
	return t.Ready(Worker)
}

// setupOf leaves out the workers' names, which are listed once their number is known to fit.
func (p plugin) setupOf(job jobs.Job) Setup {
	launcher, worker := job.Role(Launcher), job.Role(Worker)
	setup := Setup{
		Transport:         p.spec.Transport,
		Implementation:    p.spec.Implementation,
		Launcher:          job.Address(Launcher, 0),
		MaxWorkers:        worker.Span(),
		Slots:             *p.spec.SlotsPerWorker,
		LauncherIsHost:    p.spec.RunLauncherAsWorker || (!p.opts.V2beta1 && podspec.NamesGPU(&launcher.Template.Spec)),
		LauncherContainer: launcher.Main().Name,
		WorkerContainer:   cmp.Or(worker.Main().Name, launcher.Main().Name),
		WorkersAreReady:   p.spec.LauncherCreationPolicy == WaitForWorkersReady,
		ConfigMap:         job.Owner.Name + "-config",
	}
	if setup.Transport == SSH {
		setup.Secret = job.Owner.Name + "-ssh"
		setup.SSHAuthMountPath = p.spec.SSHAuthMountPath
		return setup
	}
	// A manifest that is validated before it is stored may have no namespace yet.
	setup.Namespace = cmp.Or(job.Owner.Namespace, metav1.NamespaceDefault)
	setup.ServiceAccount = cmp.Or(accountOf(&launcher.Template.Spec), job.ChildName(Launcher, 0))
	setup.KubectlDeliveryImage = p.opts.KubectlDeliveryImage
	return setup
}

func (p plugin) hostNames(job jobs.Job, workers iter.Seq[int32]) []string {
	var hosts []string
	for index := range workers {
		hosts = append(hosts, p.hostName(job, index))
	}
	return hosts
}

func (p plugin) hostName(job jobs.Job, worker int32) string {
	if p.spec.Transport == SSH {
		return job.Address(Worker, worker)
	}
	return job.ChildName(Worker, worker)
}

// checkSize refuses a job whose files could outgrow a ConfigMap, or whose name MPI would cut.
func (p plugin) checkSize(job jobs.Job, setup Setup) error {
	if name := job.Owner.Name; strings.Contains(name, ".") {
		return field.Invalid(field.NewPath("metadata", "name"), name, "must not hold a dot, at which MPI cuts host names")
	}
	// Each worker has a line in the hostfile and the discovery script, and maybe in a second hostfile.
	worker := job.Role(Worker)
	line := len(p.hostName(job, max(worker.Span()-1, 0))) + len(" slots=\n") + len(strconv.Itoa(int(setup.Slots)))
	files := 2
	if setup.needsWorkersFile() {
		files++
	}
	const scripts = 2048
	if fit := (limits.Object - scripts) / (files * line); int(worker.Span()) > fit {
		return field.Invalid(worker.Path.Child("replicas"), worker.Replicas,
			fmt.Sprintf("a ConfigMap holds %d bytes, so at most %d workers fit: use fewer, or a shorter job name", limits.Object, fit))
	}
	return nil
}

// appLabel is the label by which Kubeflow's users find an MPI job's objects.
func appLabel(job jobs.Job) labels.Set { return labels.Set{"app": job.Owner.Name} }

// labelled is jobs.NewResource for an object that has the app label.
func labelled[T any, P interface {
	*T
	jobs.Object
}](job jobs.Job, kind schema.GroupVersionKind, name string, fill func(P)) jobs.Resource {
	return jobs.NewResource(kind, name, func(object P) {
		object.SetLabels(labels.Merge(object.GetLabels(), appLabel(job)))
		fill(object)
	})
}

func keysResource(job jobs.Job, name string) jobs.Resource {
	secret := &corev1.Secret{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"},
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: appLabel(job)},
		Type:       corev1.SecretTypeSSHAuth,
	}
	return jobs.Resource{Object: secret, Generate: func(object jobs.Object, random io.Reader) (err error) {
		object.(*corev1.Secret).Data, err = SSHKeys(random)
		return err
	}}
}

func sshWarnings(job jobs.Job, setup Setup) []string {
	var warnings []string
	for _, role := range job.Roles {
		spec := &role.Template.Spec
		if spec.SecurityContext != nil && spec.SecurityContext.FSGroup != nil && setup.runsAsRoot(spec, ptr.To(role.Main())) {
			warnings = append(warnings, fmt.Sprintf(
				"%s: fsGroup makes the ssh key readable by its group, and ssh then refuses it for root: remove fsGroup, or set runAsUser", role.Path))
		}
	}
	return warnings
}

// execResources are the launcher's Role and RoleBinding, and its service account unless its template names one.
//
// The Role names only the pods that the job has now. A pod of any other name may be somebody else's.
func execResources(t jobs.Topology, setup Setup) ([]jobs.Resource, error) {
	job := t.Job
	present := sets.New[string]()
	for _, child := range t.Children {
		if !child.Gone && !child.Deleting {
			present.Insert(job.ChildName(child.Role, child.Index))
		}
	}
	setup.Workers = slices.DeleteFunc(slices.Clone(setup.Workers), func(worker string) bool { return !present.Has(worker) })
	setup.LauncherIsHost = setup.LauncherIsHost && present.Has(job.ChildName(Launcher, 0))

	name := job.ChildName(Launcher, 0)
	role, binding, err := setup.ExecRBAC(name)
	if err != nil {
		return nil, err
	}
	var resources []jobs.Resource
	if accountOf(&job.Role(Launcher).Template.Spec) == "" {
		resources = append(resources, labelled(job, corev1.SchemeGroupVersion.WithKind("ServiceAccount"), name, func(*corev1.ServiceAccount) {}))
	}
	return append(resources,
		labelled(job, role.GroupVersionKind(), name, func(stored *rbacv1.Role) { stored.Rules = role.Rules }),
		labelled(job, binding.GroupVersionKind(), name, func(stored *rbacv1.RoleBinding) {
			stored.RoleRef = binding.RoleRef
			stored.Subjects = binding.Subjects
		}),
	), nil
}
