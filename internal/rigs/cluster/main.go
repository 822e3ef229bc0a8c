//go:build linux

// Command cluster runs a real Kubernetes cluster of two nodes on one Linux machine, as root.
//
// The control plane and CoreDNS run in a network, mount and PID namespace, the hub, which has
// no link to the machine's network. Each node is a further set of namespaces inside it, with
// containerd and a kubelet. When the hub's first process ends, the kernel removes every
// process, mount and link. Only some cgroups and a state folder are left to clean up.
//
// There is no kube-proxy, which would change the machine's settings. Pods reach the API
// server and headless Services, and no other Service.
//
//	cluster -cache DIR prepare [-frameworks]           build the images
//	cluster -cache DIR run [-schedulers] COMMAND...    run a command in the hub of a new cluster
//	cluster -cache DIR image EXAMPLE NAME FILE ARCH... build only the operator's image, or the supervisor's
//	cluster power on|off NODE                          in the hub: boot a node, or cut its power
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// cacheVariable passes the cache's folder to everything in the hub.
const cacheVariable = "JOBKIT_CACHE"

func main() {
	cache := flag.String("cache", os.Getenv(cacheVariable), "the `folder` in which internal/tools/get installs")
	flag.Parse()
	err := dispatch(layout(*cache), flag.Args())
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Error() == err.Error() {
		os.Exit(max(exit.ExitCode(), 1)) // the command has said why
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "cluster:", err)
		os.Exit(1)
	}
}

func dispatch(l layout, args []string) error {
	if !filepath.IsAbs(string(l)) || len(args) == 0 {
		return errors.New("use it through make cluster, make e2e or make image")
	}
	if err := os.Setenv(cacheVariable, string(l)); err != nil {
		return err
	}
	switch verb, rest := args[0], args[1:]; {
	case verb == "prepare":
		return l.buildImages(len(rest) > 0 && rest[0] == "-frameworks")
	case verb == "image" && len(rest) > 3:
		return l.buildProgramImage(rest[0], rest[1], rest[2], rest[3:]...)
	case verb == "run" && len(rest) > 0:
		return l.run(rest)
	case verb == "power" && len(rest) == 2:
		return l.power(rest[0], rest[1])
	// The program calls itself with these three, in new namespaces.
	case verb == "init":
		return runAsInit(rest)
	case verb == "hub":
		return l.runHub(rest)
	case verb == "node" && len(rest) == 1:
		return l.runNode(rest[0])
	}
	return fmt.Errorf("%q is no command: see internal/rigs/cluster/main.go", args)
}

// A layout is the cache's folder, from which every other path follows.
type layout string

func (l layout) path(parts ...string) string {
	return filepath.Join(append([]string{string(l)}, parts...)...)
}

// state is removed with the cluster.
func (l layout) state(parts ...string) string {
	return l.path(append([]string{"cluster", "state"}, parts...)...)
}

// logs stay until the next cluster starts.
func (l layout) logs(name string) string { return l.path("cluster", "logs", name) }

func (l layout) images(name string) string { return l.path("cluster", "images", name) }

// searchPath puts the installed programs before the machine's.
func (l layout) searchPath() string {
	folders := []string{"bin", "kubernetes/bin", "kubectl/bin", "coredns/bin", "debian/node/usr/bin", "debian/node/usr/sbin"}
	for i := range folders {
		folders[i] = l.path(folders[i])
	}
	return strings.Join(append(folders, os.Getenv("PATH")), ":")
}

// inRepository returns the path of one of the project's own files.
func inRepository(path string) (string, error) {
	goMod, err := output("go", "env", "GOMOD")
	return filepath.Join(filepath.Dir(goMod), path), err
}
