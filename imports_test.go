package jobkit_test

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/jobkit/jobkit"

// run returns a command's output, or fails the test.
func run(t *testing.T, dir string, env []string, command ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	var stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(cmd.Environ(), env...), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", command, err, out, &stderr)
	}
	return string(out)
}

func TestPurePackagesImportNoClient(t *testing.T) {
	mayImport := regexp.MustCompile("^" + module + "/(jobs/driver|jobs/ownpods|internal/rigs|examples)")
	client := regexp.MustCompile(`k8s.io/client-go\S*|sigs.k8s.io/controller-runtime\S*`)
	for line := range strings.Lines(run(t, ".", nil, "go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...")) {
		if name, deps, _ := strings.Cut(line, " "); !mayImport.MatchString(name) && client.MatchString(deps) {
			t.Errorf("%s brings %s", name, client.FindString(deps))
		}
	}
}

func TestExamplesUseOnlyThePublicAPI(t *testing.T) {
	for line := range strings.Lines(run(t, ".", nil, "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./examples/...")) {
		if strings.Contains(line, module+"/internal") {
			t.Errorf("it imports an internal package: %s", line)
		}
	}
}

func TestThePrimitivesBringFewPackages(t *testing.T) {
	out := run(t, ".", nil, "go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", "./status", "./jobs", "./mpi", "./pytorch", "./tensorflow", "./gang")
	n := len(strings.Fields(out))
	if t.Log(n, "packages outside the standard library"); n > 120 {
		t.Errorf("that is more than 120:\n%s", out)
	}
}

func TestEachLayerIsBuiltOnlyOfThoseBelow(t *testing.T) {
	layered := regexp.MustCompile("^" + module + "/(jobs.*|status|expectations|internal/engine)$")
	for name, want := range map[string]string{
		"jobs/pods":                   "",
		"status":                      "",
		"expectations":                "",
		"jobs/queue/internal/packing": "",
		"jobs/policy":                 "jobs/pods status",
		"jobs/lifecycle":              "jobs/pods jobs/policy status",
		"jobs":                        "jobs/lifecycle jobs/pods jobs/policy status",
		"jobs/supervisor":             "jobs jobs/lifecycle jobs/pods jobs/policy status",
		"jobs/ownpods":                "jobs jobs/lifecycle jobs/pods jobs/policy jobs/supervisor status",
	} {
		var got []string
		for _, dependency := range strings.Fields(run(t, ".", nil, "go", "list", "-f", `{{join .Deps " "}}`, "./"+name)) {
			if match := layered.FindStringSubmatch(dependency); match != nil {
				got = append(got, match[1])
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s brings %q, want %q", name, got, want)
		}
	}
}

func TestTheLifecycleKnowsNoObject(t *testing.T) {
	if imports := run(t, ".", nil, "go", "list", "-f", `{{join .Imports " "}}`, "./jobs/lifecycle"); strings.Contains(imports, "k8s.io/api/") {
		t.Errorf("it imports %s", imports)
	}
}

func TestTheSupervisorNeedsOnlyTheStandardLibrary(t *testing.T) {
	for _, name := range strings.Fields(run(t, ".", []string{"GOOS=linux"}, "go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", "./examples/supervisor")) {
		if !strings.HasPrefix(name, module) {
			t.Errorf("it brings %s", name)
		}
	}
}

// An operator has those modules already, so adopting these packages adds one line to its go.mod.
func TestTheFirstThreeLayersBringOnlyWhatKubernetesTypesDo(t *testing.T) {
	modulesOf := func(packages ...string) []string {
		return strings.Fields(run(t, ".", nil, append([]string{"go", "list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}"}, packages...)...))
	}
	known := append(modulesOf("k8s.io/client-go/kubernetes"), module)
	for _, needed := range modulesOf("./status", "./expectations", "./jobs/pods", "./jobs/policy", "./jobs/lifecycle", "./jobs") {
		if !slices.Contains(known, needed) {
			t.Errorf("they bring %s", needed)
		}
	}
}

func TestTheModuleAsksForNoMoreThanTheREADMESays(t *testing.T) {
	got := run(t, ".", []string{"GOFLAGS="}, "go", "list", "-m", "-f", "{{if .Main}}{{.GoVersion}}{{else}}{{.Version}}{{end}}", module, "k8s.io/api", "sigs.k8s.io/controller-runtime")
	if got != "1.25.0\nv0.35.0\nv0.23.0\n" {
		t.Errorf("it asks for the versions %q of Go, k8s.io and controller-runtime", got)
	}
}
