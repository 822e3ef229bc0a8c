package mpi_test

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/rigs/fixture"
	"github.com/jobkit/jobkit/mpi"
)

func podSpec() *corev1.PodSpec {
	return &corev1.PodSpec{Containers: []corev1.Container{{Name: "solver", Image: "solver"}}}
}

func overSSH() mpi.Setup {
	return mpi.Setup{Transport: mpi.SSH, Launcher: "boss.pi", Workers: []string{"w0.pi", "w1.pi"}, ConfigMap: "pi-hosts", Secret: "pi-keys"}
}

func overExec() mpi.Setup {
	return mpi.Setup{Workers: []string{"pi-worker-x7k2p"}, WorkerContainer: "solver", ConfigMap: "pi-hosts", Namespace: "team", ServiceAccount: "pi-boss"}
}

func ExampleSetup() {
	setup := mpi.Setup{Transport: mpi.SSH, Launcher: "boss.pi", Workers: []string{"w0.pi", "w1.pi"}, Slots: 4, ConfigMap: "pi-hosts", Secret: "pi-keys"}
	launcher, worker := podSpec(), podSpec()
	_ = setup.WireLauncher(launcher, worker)
	_ = setup.WireWorker(worker)
	files, _ := setup.Files(nil)
	keys, _ := mpi.SSHKeys(rand.Reader)

	fmt.Print(files["hostfile"])
	fmt.Println(worker.Volumes[0].Secret.SecretName, len(keys), launcher.Volumes[1].ConfigMap.Name)
	// Output:
	// w0.pi slots=4
	// w1.pi slots=4
	// pi-keys 2 pi-hosts
}

func ExampleSetup_ExecRBAC() {
	setup := mpi.Setup{Workers: []string{"pi-worker-x7k2p"}, WorkerContainer: "solver", ConfigMap: "pi-hosts", Namespace: "team", ServiceAccount: "pi-boss"}
	role, binding, _ := setup.ExecRBAC("pi-exec")
	fmt.Println(binding.Subjects[0].Name, "may use", role.Rules[1].Resources, role.Rules[1].ResourceNames)
	// Output: pi-boss may use [pods/exec] [pi-worker-x7k2p]
}

func TestEveryMountedFileExistsAndWiringTwiceChangesNothing(t *testing.T) {
	hydra := overExec()
	hydra.Implementation, hydra.Launcher, hydra.LauncherIsHost, hydra.LauncherContainer = mpi.MPICH, "boss.pi", true, "solver"
	for _, setup := range []mpi.Setup{overSSH(), overExec(), hydra} {
		launcher, worker := podSpec(), podSpec()
		files, err := setup.Files(nil)
		keys, _ := mpi.SSHKeys(rand.Reader)
		if err != nil || setup.WireLauncher(launcher, worker) != nil || setup.WireWorker(worker) != nil {
			t.Fatalf("%+v is refused: %v", setup, err)
		}
		for _, volume := range slices.Concat(launcher.Volumes, worker.Volumes) {
			if source := volume.ConfigMap; source != nil && (source.Name != "pi-hosts" || slices.ContainsFunc(source.Items, func(i corev1.KeyToPath) bool { return files[i.Key] == "" })) {
				t.Errorf("%v is not in %q", source, files)
			}
			if source := volume.Secret; source != nil && (source.SecretName != "pi-keys" || slices.ContainsFunc(source.Items, func(i corev1.KeyToPath) bool { return keys[i.Key] == nil })) {
				t.Errorf("%v is not among the keys", source)
			}
		}

		once, _ := json.Marshal([]*corev1.PodSpec{launcher, worker})
		_, _ = setup.WireLauncher(launcher, worker), setup.WireWorker(worker)
		twice, _ := json.Marshal([]*corev1.PodSpec{launcher, worker})
		if diff := cmp.Diff(string(once), string(twice)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestTheLauncherDialsAUsersPortWhicheverIsWiredFirst(t *testing.T) {
	for _, workerFirst := range []bool{false, true} {
		setup, launcher, worker := overSSH(), podSpec(), podSpec()
		worker.SecurityContext = &corev1.PodSecurityContext{RunAsUser: ptr.To[int64](1000)}
		if workerFirst {
			_ = setup.WireWorker(worker)
		}
		_ = setup.WireLauncher(launcher, worker)
		if args := fixture.Env(launcher.Containers[0])["OMPI_MCA_plm_rsh_args"]; !strings.HasSuffix(args, " -p 2222") {
			t.Errorf("got %q", args)
		}
	}
}

func TestASetupSaysWhatItLacks(t *testing.T) {
	for want, c := range map[string]struct {
		setup mpi.Setup
		edit  func(*mpi.Setup)
	}{
		"Transport \"ssh\"":      {overSSH(), func(s *mpi.Setup) { s.Transport = "ssh" }},
		"Implementation":         {overSSH(), func(s *mpi.Setup) { s.Implementation = "openmpi" }},
		"set Transport to SSH":   {overSSH(), func(s *mpi.Setup) { s.Transport = "" }},
		"ConfigMap must name":    {mpi.Setup{}, func(*mpi.Setup) {}},
		"Secret must name":       {overSSH(), func(s *mpi.Setup) { s.Secret = "" }},
		"SSHAuthMountPath":       {overSSH(), func(s *mpi.Setup) { s.SSHAuthMountPath = "/a -oProxyCommand=x" }},
		"the launcher's address": {overSSH(), func(s *mpi.Setup) { s.Launcher = "" }},
		"host 0":                 {overSSH(), func(s *mpi.Setup) { s.Workers = []string{"$(reboot)"} }},
		"slots":                  {overSSH(), func(s *mpi.Setup) { s.Slots = -1 }},
		"use fewer workers":      {overSSH(), func(s *mpi.Setup) { s.Workers = []string{strings.Repeat("w", 1<<20)} }},
		"each worker once":       {overSSH(), func(s *mpi.Setup) { s.Workers = slices.Repeat(s.Workers, 2) }},
		"ServiceAccount":         {overExec(), func(s *mpi.Setup) { s.ServiceAccount = "" }},
		"WorkerContainer":        {overExec(), func(s *mpi.Setup) { s.WorkerContainer = "" }},
	} {
		c.edit(&c.setup)
		if _, err := c.setup.Files(nil); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
	_, _, rbacErr := overSSH().ExecRBAC("x")
	_, keysErr := mpi.SSHKeys(nil)
	renamed, own := podSpec(), podSpec()
	renamed.Containers[0].Name, own.ServiceAccountName = "other", "mine"
	for i, err := range []error{rbacErr, keysErr, overExec().WireWorker(renamed), overExec().WireLauncher(own, nil), overSSH().WireLauncher(nil, nil), overSSH().WireWorker(&corev1.PodSpec{}), mpi.Setup{}.WireWorker(podSpec())} {
		if err == nil {
			t.Errorf("misuse %d is no error", i)
		}
	}
}
