package primitives

import (
	"crypto/rand"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/jobkit/jobkit/gang"
	"github.com/jobkit/jobkit/jobs/lifecycle"
	"github.com/jobkit/jobkit/mpi"
)

const (
	launcher      = "launcher"
	worker        = "worker"
	mainContainer = "mpi"
)

// A replica is one pod's place in a run.
type replica struct {
	role  string
	index int32
}

// hostName stays the same when the pod, whose name is random, is replaced.
func (r replica) hostName(run *MPIRun) string {
	return fmt.Sprintf("%s-%s-%d", run.Name, r.role, r.index)
}

func (r replica) address(run *MPIRun) string { return r.hostName(run) + "." + run.Name }

func mpiSetup(run *MPIRun) mpi.Setup {
	setup := mpi.Setup{Transport: mpi.SSH, ConfigMap: run.Name + "-hosts", Secret: run.Name + "-keys", Launcher: replica{launcher, 0}.address(run)}
	for index := range run.Spec.Workers {
		setup.Workers = append(setup.Workers, replica{worker, index}.address(run))
	}
	return setup
}

// podSpecs returns each role's spec, wired for MPI.
func podSpecs(run *MPIRun) (map[string]*corev1.PodSpec, error) {
	spec := func(main corev1.Container) *corev1.PodSpec {
		main.Name = mainContainer
		main.Image = run.Spec.Image
		return &corev1.PodSpec{Containers: []corev1.Container{main}, Subdomain: run.Name, RestartPolicy: corev1.RestartPolicyNever}
	}
	specs := map[string]*corev1.PodSpec{
		launcher: spec(corev1.Container{Command: run.Spec.Command}),
		worker:   spec(corev1.Container{Resources: corev1.ResourceRequirements{Limits: run.Spec.WorkerLimits}}),
	}
	setup := mpiSetup(run)
	return specs, errors.Join(setup.WireLauncher(specs[launcher], specs[worker]), setup.WireWorker(specs[worker]))
}

// newPod builds a member's pod.
func newPod(run *MPIRun, member lifecycle.Member) (*corev1.Pod, error) {
	specs, err := podSpecs(run)
	if err != nil {
		return nil, err
	}
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{GenerateName: run.Name + "-" + member.Role + "-"}, Spec: *specs[member.Role]}
	pod.Spec.Hostname = replica{member.Role, member.Index}.hostName(run)
	return pod, gang.Volcano().Enroll(pod, run.Name, member.Role)
}

// supportingObjects are what the pods need before they can start.
func supportingObjects(run *MPIRun) ([]client.Object, error) {
	specs, specsErr := podSpecs(run)
	files, filesErr := mpiSetup(run).Files(nil)
	sshKeys, keysErr := mpi.SSHKeys(rand.Reader)
	if err := errors.Join(specsErr, filesErr, keysErr); err != nil {
		return nil, err
	}
	podGroup := podGroupOf(run)
	gang.Volcano().Fill(podGroup, gang.Size(gang.Member{Pod: specs[launcher], Count: 1}, gang.Member{Pod: specs[worker], Count: run.Spec.Workers}))
	headless := corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone, PublishNotReadyAddresses: true, Selector: map[string]string{keys.Job: run.Name}}
	return []client.Object{
		&corev1.Service{ObjectMeta: metaOf(run, run.Name), Spec: headless},
		&corev1.ConfigMap{ObjectMeta: metaOf(run, run.Name+"-hosts"), Data: files},
		&corev1.Secret{ObjectMeta: metaOf(run, run.Name+"-keys"), Type: corev1.SecretTypeSSHAuth, Data: sshKeys},
		podGroup,
	}, nil
}

// podGroupOf is the run's PodGroup, with no spec.
func podGroupOf(run *MPIRun) *unstructured.Unstructured {
	podGroup := &unstructured.Unstructured{}
	podGroup.SetGroupVersionKind(gang.Volcano().Kind)
	podGroup.SetNamespace(run.Namespace)
	podGroup.SetName(run.Name)
	podGroup.SetOwnerReferences(metaOf(run, "").OwnerReferences)
	return podGroup
}

func metaOf(run *MPIRun, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace:       run.Namespace,
		Name:            name,
		Labels:          map[string]string{keys.Job: run.Name},
		OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(run, runKind)},
	}
}
