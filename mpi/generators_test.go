package mpi_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/jobkit/jobkit/mpi"
)

func Example() {
	hosts := []mpi.Host{{Name: "j-worker-0", Slots: 4}, {Name: "j-worker-1", Slots: 4}}
	openMPI, _ := mpi.Hostfile(mpi.OpenMPI, hosts)
	hydra, _ := mpi.Hostfile(mpi.MPICH, hosts)
	script, _ := mpi.DiscoverHosts(hosts[:1])
	fmt.Print(openMPI, hydra, script)
	// Output:
	// j-worker-0 slots=4
	// j-worker-1 slots=4
	// j-worker-0:4
	// j-worker-1:4
	// #!/bin/sh
	// echo j-worker-0:4
}

func shell(t *testing.T, script string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "/bin/sh", append([]string{"-c", script, "sh"}, args...)...)
	cmd.Dir, cmd.Env = t.TempDir(), []string{"PATH=/nonexistent"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return string(out)
}

// callAgent returns the arguments that an agent gives kubectl.
func callAgent(t *testing.T, agent string, args ...string) string {
	t.Helper()
	return shell(t, strings.Replace(agent, "exec /opt/kube/kubectl", "printf '[%s]'", 1), args...)
}

func TestTheAgentSkipsOptionsAndJoinsTheCommand(t *testing.T) {
	agent, err := mpi.ExecAgent(mpi.ExecOptions{Container: "ranks", Containers: map[string]string{"j-launcher": "boss"}})
	if err != nil {
		t.Fatal(err)
	}
	got := callAgent(t, agent, "-q", "-x", "j-worker-0.j", "A=1;", "orted", `"a b"`) + callAgent(t, agent, "j-launcher", "true")
	if want := `[exec][j-worker-0][--container][ranks][--][/bin/sh][-c][A=1; orted "a b"][exec][j-launcher][--container][boss][--][/bin/sh][-c][true]`; got != want {
		t.Errorf("got %s", got)
	}
}

func TestAnUnknownDialectOrAnUnsafePathIsRefused(t *testing.T) {
	if file, err := mpi.Hostfile("intel", []mpi.Host{{Name: "a", Slots: 1}}); err == nil {
		t.Errorf("got %q", file)
	}
	if agent, err := mpi.ExecAgent(mpi.ExecOptions{Container: "a", Kubectl: "/my tools/kubectl"}); err == nil {
		t.Errorf("got %q", agent)
	}
	agent, err := mpi.ExecAgent(mpi.ExecOptions{Container: "a", Kubectl: "/bin/echo"})
	if got := shell(t, agent, "pod", "true"); err != nil || got != "exec pod --container a -- /bin/sh -c true\n" {
		t.Errorf("got %q and %v", got, err)
	}
}

// FuzzNames has a real shell run whatever the generators accept.
func FuzzNames(f *testing.F) {
	for _, name := range []string{"j-worker-0.j", "", "-n", "a b", "a\nb", "$(echo x)", "`echo x`", "a;b", "a'b", "a*", "~", "#a", `a\c`, "a=b", "é", "7"} {
		f.Add(name, int32(2))
	}
	f.Fuzz(func(t *testing.T, name string, slots int32) {
		hosts := []mpi.Host{{Name: name, Slots: slots}}
		if script, err := mpi.DiscoverHosts(hosts); err == nil && shell(t, script) != fmt.Sprintf("%s:%d\n", name, slots) {
			t.Errorf("%q was read as %q", name, shell(t, script))
		}
		if file, err := mpi.Hostfile(mpi.OpenMPI, hosts); err == nil && (len(strings.Fields(file)) != 2 || strings.ContainsAny(file, "#:") || slots < 1) {
			t.Errorf("%q gave the hostfile %q", name, file)
		}
		agent, err := mpi.ExecAgent(mpi.ExecOptions{Container: name, Containers: map[string]string{name + "x": name}})
		if err == nil && !strings.Contains(callAgent(t, agent, "pod", "true"), "[--container]["+name+"][--]") {
			t.Errorf("%q gave the agent %q", name, agent)
		}
	})
}

func BenchmarkGenerators(b *testing.B) {
	for _, n := range []int{100, 1000, 10_000} {
		hosts := make([]mpi.Host, n)
		for i := range hosts {
			hosts[i] = mpi.Host{Name: fmt.Sprint("training-worker-", i), Slots: 8}
		}
		for name, generate := range map[string]func([]mpi.Host) (string, error){
			"DiscoverHosts": mpi.DiscoverHosts,
			"Hostfile":      func(hosts []mpi.Host) (string, error) { return mpi.Hostfile(mpi.OpenMPI, hosts) },
		} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if _, err := generate(hosts); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
