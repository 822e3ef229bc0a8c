//go:build linux

package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jobkit/jobkit/internal/protocol"
)

const (
	// stacksSignal is the one for which the hook has a handler.
	stacksSignal = syscall.Signal(61)
	// stacksPatience is how long a process may take to write its stacks, and longestStacks how much of them is read.
	stacksPatience = 500 * time.Millisecond
	longestStacks  = 256 << 10
	// stacksHeading is documented, and programs look for it in logs.
	stacksHeading = "the job hangs, and these are the stacks of"
)

// waitingFolders hold the libraries' calls in which a rank waits for the others, or for a GPU that does.
var waitingFolders = []string{"/torch/distributed/", "/torch/autograd/", "/torch/nn/parallel/", "/torch/cuda/", "/deepspeed/comm/", "/horovod/", "/jax/_src/"}

// writeStacks has each process write its stacks, puts them in the log, and returns what stands for those of the ranks.
func (h *pythonHook) writeStacks(processes []pythonProcess) []protocol.Stack {
	var stacks []protocol.Stack
	for _, process := range processes {
		name := fmt.Sprint("process ", process.pid)
		if process.rank != noRank {
			name = fmt.Sprintf("rank %d (%s)", process.rank, name)
		}
		if !h.canAsk(process) {
			say("%s cannot be asked for its stacks", name)
			continue
		}
		text := h.ask(process.pid)
		if text == "" {
			say("%s %s:\nIt does not answer. It is stopped, or is stuck in the kernel.", stacksHeading, name)
		} else {
			say("%s %s:\n%s", stacksHeading, name, strings.TrimSpace(text))
		}
		if process.rank != noRank {
			stacks = append(stacks, summarize(int32(process.rank), text))
		}
	}
	return stacks
}

// canAsk makes sure that the signal will neither kill a process, nor have it write to a file of its own.
func (h *pythonHook) canAsk(process pythonProcess) bool {
	target, _ := os.Readlink("/proc/" + strconv.Itoa(process.pid) + "/fd/" + strconv.Itoa(process.stacks)) // it may have closed it
	return target == filepath.Join(h.folder, stacksFile) && catches(process.pid, stacksSignal)
}

// ask returns a process's stacks once it has stopped adding to them. All processes share one file, so they are asked in turn.
func (h *pythonHook) ask(pid int) (stacks string) {
	const pause = 20 * time.Millisecond
	path := filepath.Join(h.folder, stacksFile)
	if os.Truncate(path, 0) != nil || syscall.Kill(pid, stacksSignal) != nil {
		return ""
	}
	var size int64
	for end := time.Now().Add(stacksPatience); time.Now().Before(end); {
		time.Sleep(pause)
		info, err := os.Stat(path)
		if err != nil || (size > 0 && info.Size() == size) {
			break
		}
		size = info.Size()
	}
	return readStart(path, int(min(size, longestStacks)))
}

// summarize reads the main thread's frames. Python writes that thread last, with its innermost call first.
func summarize(rank int32, stacks string) protocol.Stack {
	stack := protocol.Stack{Rank: rank}
	if stacks == "" {
		return stack
	}
	stacks = strings.TrimSpace(stacks)
	_, frames, _ := strings.Cut(stacks[strings.LastIndex(stacks, "\n\n")+1:], "):\n")
	innermost, _, _ := strings.Cut(frames, "\n")
	stack.Digest = protocol.Digest(frames)
	stack.Waits = slices.ContainsFunc(waitingFolders, func(folder string) bool { return strings.Contains(innermost, folder) })
	return stack
}
