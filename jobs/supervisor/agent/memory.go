//go:build linux

package agent

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jobkit/jobkit/internal/protocol"
)

// systemVTables list the shared memory, semaphores and queues of the pod that have no file.
var systemVTables = [...]string{"/proc/sysvipc/shm", "/proc/sysvipc/sem", "/proc/sysvipc/msg"}

// sharedMemory keeps an attempt from inheriting what a new pod would not. A segment that a crash
// leaves in /dev/shm takes up memory, and fails a program that creates it anew.
type sharedMemory struct {
	folders []string
	owned   bool
	// original has what was there before the first attempt, as from an init container.
	original []string
}

func newSharedMemory(config protocol.Config) *sharedMemory {
	m := &sharedMemory{folders: config.MemoryFolders, owned: config.OwnsMemory}
	m.original = slices.Concat(m.files(), m.systemVObjects())
	slices.Sort(m.original)
	return m
}

// clear removes what the attempts have added, if no other container may use it, and reports whether all has gone.
func (m *sharedMemory) clear() (clean bool) {
	isNew := func(name string) bool {
		_, found := slices.BinarySearch(m.original, name)
		return !found
	}
	for _, file := range m.files() {
		if isNew(file) && (!m.owned || os.RemoveAll(file) != nil) {
			return false
		}
	}
	return !slices.ContainsFunc(m.systemVObjects(), isNew)
}

func (m *sharedMemory) files() []string {
	var files []string
	for _, folder := range m.folders {
		entries, _ := os.ReadDir(folder) // a runtime need not mount it
		for _, entry := range entries {
			files = append(files, filepath.Join(folder, entry.Name()))
		}
	}
	return files
}

// systemVObjects names each by its table and its id.
func (m *sharedMemory) systemVObjects() []string {
	if len(m.folders) == 0 {
		return nil // they are the node's, and a new pod would see them too
	}
	var objects []string
	for _, table := range systemVTables {
		content, _ := os.ReadFile(table) //nolint:gosec // a kernel without the table has no such objects
		for line := range strings.Lines(string(content)) {
			if fields := strings.Fields(line); len(fields) > 1 {
				objects = append(objects, table+":"+fields[1])
			}
		}
	}
	return objects
}
