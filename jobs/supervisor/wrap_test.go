package supervisor_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/internal/protocol"
	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/jobs/supervisor"
)

func configIn(t *testing.T, container *corev1.Container) (config protocol.Config) {
	t.Helper()
	if err := json.Unmarshal([]byte(podspec.EnvValue(container, protocol.ConfigVariable)), &config); err != nil {
		t.Fatal(err)
	}
	return config
}

func TestWhatWrapAdds(t *testing.T) {
	command, args := []string{"train", "$(JOB_ATTEMPT)", "$$(JOB_ATTEMPT)"}, []string{"$(PET_RDZV_ID)"}
	env := []corev1.EnvVar{{Name: "PET_RDZV_ID", Value: "id"}, {Name: "RUN", Value: "$(JOB_RESTARTS)"}}
	pod := podWith(command...)
	main := &pod.Spec.Containers[0]
	main.Args, main.Env = args, env
	main.Resources.Limits = fixture.Resources("cpu", "2", "memory", "1Gi", fixture.GPU, "1")
	setup := setupOf("j")
	setup.Order, setup.Deadline = &supervisor.Order{Start: true}, 10*time.Second
	if err := supervisor.Wrap(pod, setup); err != nil {
		t.Fatal(err)
	}

	installer, config := pod.Spec.InitContainers[0], configIn(t, main)
	for name, holds := range map[string]bool{
		"the attempt is expanded late":       slices.Equal(main.Command[3:], []string{protocol.Placeholder("JOB_ATTEMPT"), "$$(JOB_ATTEMPT)"}),
		"so is the rendezvous":               main.Args[0] == protocol.Placeholder("PET_RDZV_ID"),
		"and a variable that has a count":    podspec.EnvValue(main, "RUN") == protocol.Placeholder("JOB_RESTARTS"),
		"the template's lists are untouched": command[1] == "$(JOB_ATTEMPT)" && args[0] == "$(PET_RDZV_ID)" && env[1].Value == "$(JOB_RESTARTS)",
		"a pod reports as itself":            podspec.FindEnv(main, protocol.ChildVariable).ValueFrom.FieldRef.FieldPath == "metadata.uid",
		"it has two volumes, both mounted":   len(pod.Spec.Volumes) == 2 && len(main.VolumeMounts) == 2,
		"the installer asks for no GPU":      equality.Semantic.DeepEqual(installer.Resources, corev1.ResourceRequirements{Limits: fixture.Resources("cpu", "2", "memory", "1Gi")}),
		"its root is read-only":              *installer.SecurityContext.ReadOnlyRootFilesystem,
		"a short deadline is reported on":    config.Interval == 2*time.Second,
		"a lone container owns the memory":   config.OwnsMemory,
	} {
		if !holds {
			t.Errorf("it is not so that %s", name)
		}
	}
}

func TestASidecarMayShareTheMemory(t *testing.T) {
	pod := podWith("train")
	pod.Spec.InitContainers = []corev1.Container{{Name: "proxy", RestartPolicy: ptr.To(corev1.ContainerRestartPolicyAlways)}}
	if err := supervisor.Wrap(pod, setupOf("j")); err != nil || configIn(t, &pod.Spec.Containers[0]).OwnsMemory {
		t.Errorf("got %v with %+v", err, pod.Spec)
	}
}

func TestWhatCannotBeWrappedIsAnError(t *testing.T) {
	if supervisor.Wrap(nil, setupOf("j")) == nil || supervisor.Wrap(podWith("train"), supervisor.Setup{}) == nil || supervisor.IsWrapped(nil) || supervisor.NeedsNewPod(nil) != "" {
		t.Error("nothing passes for something")
	}
	if _, err := supervisor.NewKey(strings.NewReader("short")); err == nil {
		t.Error("a key was made of too few bytes")
	}
}
