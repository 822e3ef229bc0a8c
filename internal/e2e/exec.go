//go:build e2e

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/jobkit/jobkit/internal/fixture"
)

const socketName = "kube.sock"

// serveExec answers the kubectl stand-in, over a socket that only pods with a
// service account have. It allows what the job's Role allows.
func (j *Job) serveExec() {
	listener, err := net.Listen("unix", filepath.Join(j.folder, socketName))
	if err != nil {
		j.t.Fatal(err)
	}
	j.t.Cleanup(func() { listener.Close() })
	go http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { //nolint:errcheck // it ends when the listener closes
		var args []string
		err := json.NewDecoder(r.Body).Decode(&args)
		var cmd *exec.Cmd
		if err == nil {
			cmd, err = j.kubectl(args)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusForbidden)
			return
		}
		w.Header().Set("Trailer", "Exit-Code")
		out := flusher{w}
		cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = out, out, &syscall.SysProcAttr{Setsid: true}
		_ = cmd.Run() // the exit code says it
		w.Header().Set("Exit-Code", fmt.Sprint(cmd.ProcessState.ExitCode()))
	}))
}

// kubectl returns the command for "ready NAMESPACE/POD" or "exec POD --container NAME -- COMMAND...".
func (j *Job) kubectl(args []string) (*exec.Cmd, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	role := fixture.Find[*rbacv1.Role](j.objects)
	for _, p := range j.pods {
		allows := func(rule rbacv1.PolicyRule) bool {
			return slices.Contains(rule.Resources, "pods/exec") && slices.Contains(rule.ResourceNames, p.Name)
		}
		main, pid := p.Spec.Containers[0], p.main.Load()
		switch {
		case pid == 0:
		case slices.Equal(args, []string{"ready", p.Namespace + "/" + p.Name}):
			return exec.Command("true"), nil
		case len(args) > 5 && slices.Equal(args[:5], []string{"exec", p.Name, "--container", main.Name, "--"}) && slices.ContainsFunc(role.Rules, allows):
			return exec.Command("nsenter", append([]string{"--target", fmt.Sprint(pid), "--all", "--root", "--wd"}, p.launch(main, args[5:]...)...)...), nil
		}
	}
	return nil, errors.New("kubectl: no such pod or container, or not allowed: " + fmt.Sprint(args))
}

type flusher struct{ http.ResponseWriter }

func (f flusher) Write(data []byte) (int, error) {
	defer f.ResponseWriter.(http.Flusher).Flush()
	return f.ResponseWriter.Write(data)
}
