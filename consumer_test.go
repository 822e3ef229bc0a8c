//go:build consumer

package jobkit_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	version = "v0.0.1"
	program = `package main

import (
	"fmt"

	"` + module + `/jobs/jobstest"
	"` + module + `/pytorch"
)

func main() {
	spec := pytorch.Spec{ReplicaSpecs: jobstest.Specs{"Worker": jobstest.Replicas(2, "")}}
	run := jobstest.NewCluster(jobstest.Options{}).Submit(spec.Job(pytorch.Options{}))
	fmt.Println(run.Do(jobstest.Finish()), run.Status().State())
}
`
)

// TestANewModuleCanUseTheLibrary publishes the tracked files in two ways, and uses
// each from outside the checkout. Dependencies come from the local module cache.
func TestANewModuleCanUseTheLibrary(t *testing.T) {
	goMod, err := os.ReadFile("go.mod")
	if err != nil || bytes.Contains(goMod, []byte("replace")) {
		t.Fatalf("go.mod has a replace directive, or: %v", err)
	}
	run(t, ".", nil, "go", "mod", "download")
	dependencies := "file://" + strings.TrimSpace(run(t, ".", nil, "go", "env", "GOMODCACHE")) + "/cache/download"

	source, proxy := t.TempDir(), t.TempDir()
	run(t, ".", nil, "sh", "-ec", `git ls-files -z | tar --null -T - -cf - | tar -C "$0" -xf -`, source)
	run(t, source, nil, "sh", "-ec", `git init -q; git add .; git -c user.name=test -c user.email=test@example.com commit -qm test; git tag `+version)
	// A proxy leaves out the folders that are modules of their own.
	archive := run(t, source, nil, "git", "archive", "--format=zip", "--prefix="+module+"@"+version+"/", "HEAD", ":!internal/tools", ":!internal/rigs/cluster")
	for name, text := range map[string]string{
		"list": version, version + ".info": `{"Version":"` + version + `"}`, version + ".mod": string(goMod), version + ".zip": archive,
	} {
		write(t, filepath.Join(proxy, module, "@v", name), text)
	}

	for name, env := range map[string][]string{
		"from a proxy": {"GOPROXY=file://" + proxy + "," + dependencies},
		"from git": {
			"GOPROXY=" + dependencies, "GONOPROXY=" + module, "GIT_ALLOW_PROTOCOL=file",
			"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + source + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
		},
	} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			// With -trimpath, the second way reuses what the first compiled.
			env = append(env, "GOMODCACHE="+t.TempDir(), "GOFLAGS=-modcacherw -trimpath -mod=mod", "GOSUMDB=off", "GOWORK=off", "GOBIN="+folder)
			write(t, filepath.Join(folder, "main.go"), program)
			run(t, folder, env, "go", "mod", "init", "example.com/user")
			run(t, folder, env, "go", "mod", "edit", "-require="+module+"@"+version)
			if got := run(t, folder, env, "go", "run", "."); got != "<nil> Succeeded\n" {
				t.Errorf("got %q", got)
			}
			run(t, folder, append(env, "GOFLAGS=-modcacherw -trimpath"), "go", "install", module+"/examples/simulate@"+version)
			if got := run(t, folder, nil, filepath.Join(folder, "simulate")); !strings.Contains(got, "Succeeded after") {
				t.Errorf("got %q", got)
			}
		})
	}
}
