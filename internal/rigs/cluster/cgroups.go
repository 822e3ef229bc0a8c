//go:build linux

package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	cgroupMount = "/sys/fs/cgroup"
	// cgroupRoot holds the pods. Each node has a cgroup in it, because a kubelet removes the
	// pod cgroups that it does not know. The daemons stay in the caller's.
	cgroupRoot = "jobkit-cluster"
	// podMemory bounds all pods together, since each node reports the whole machine's memory.
	podMemory = "16G"
)

// unified reports whether the machine has cgroup v2 alone.
func unified() bool {
	_, err := os.Stat(filepath.Join(cgroupMount, "cgroup.controllers"))
	return err == nil
}

// hierarchies are the folders in which a cgroup must exist: one under v2, and under v1 one
// for each controller.
func hierarchies() ([]string, error) {
	if unified() {
		return []string{cgroupMount}, nil
	}
	entries, err := os.ReadDir(cgroupMount)
	var folders []string
	for _, entry := range entries {
		if entry.IsDir() {
			folders = append(folders, filepath.Join(cgroupMount, entry.Name()))
		}
	}
	return folders, err
}

func makeCgroups() error {
	all, err := hierarchies()
	if err != nil {
		return err
	}
	for _, hierarchy := range all {
		if err := makeCgroup(filepath.Join(hierarchy, cgroupRoot)); err != nil {
			return err
		}
		for _, n := range nodes {
			if err := makeCgroup(filepath.Join(hierarchy, cgroupRoot, n.name())); err != nil {
				return err
			}
		}
	}
	limit := filepath.Join(cgroupMount, "memory", cgroupRoot, "memory.limit_in_bytes")
	if unified() {
		limit = filepath.Join(cgroupMount, cgroupRoot, "memory.max")
	}
	return os.WriteFile(limit, []byte(podMemory), 0)
}

// makeCgroup makes a cgroup that can hold processes, or pass its controllers on.
func makeCgroup(folder string) error {
	if err := os.Mkdir(folder, 0o755); err != nil {
		return err
	}
	if unified() {
		return delegateControllers(folder)
	}
	// A new v1 cpuset has no processor and no memory node.
	for _, name := range []string{"cpuset.cpus", "cpuset.mems"} {
		inherited, err := os.ReadFile(filepath.Join(filepath.Dir(folder), name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err = errors.Join(err, os.WriteFile(filepath.Join(folder, name), inherited, 0)); err != nil {
			return err
		}
	}
	return nil
}

// delegateControllers passes a v2 cgroup's controllers on to its children. Which ones it
// has is the machine's setting, and is left alone.
func delegateControllers(folder string) error {
	text, err := os.ReadFile(filepath.Join(folder, "cgroup.controllers"))
	if err != nil {
		return err
	}
	controllers := strings.Fields(string(text))
	for _, needed := range []string{"cpu", "cpuset", "memory", "pids"} {
		if !slices.Contains(controllers, needed) {
			return fmt.Errorf("a kubelet needs the %s controller: add it to %s/cgroup.subtree_control", needed, cgroupMount)
		}
	}
	return os.WriteFile(filepath.Join(folder, "cgroup.subtree_control"), []byte("+"+strings.Join(controllers, " +")), 0)
}

// removeCgroups removes a cgroup and all below it from every hierarchy, if it exists. A
// cgroup stays busy for a moment after its processes have been killed.
func removeCgroups(name string) error {
	all, err := hierarchies()
	for _, hierarchy := range all {
		err = errors.Join(err, patiently(func() error { return removeCgroup(filepath.Join(hierarchy, name)) })())
	}
	return err
}

func removeCgroup(folder string) error {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if entry.IsDir() {
			err = errors.Join(err, removeCgroup(filepath.Join(folder, entry.Name())))
		}
	}
	return errors.Join(err, os.Remove(folder))
}
