//go:build linux

package agent

import (
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/jobkit/jobkit/internal/protocol"
)

// The hook reaches no rank that mpirun starts in another pod, nor any if a script sets PYTHONPATH
// anew. What such a rank has died of is read from its launcher's last words.

// A summary is the pattern of one launcher's words about one rank. Its groups, where it has
// them, are the rank, its host, and its exit code or the signal that killed it.
type summary struct {
	pattern string
	remote  bool
	// cleanUp is the signal with which the launcher ends the other ranks, if it lists those too.
	cleanUp syscall.Signal
}

var summaries = []summary{
	// Open MPI.
	{pattern: `noticed that process rank (?P<rank>\d+) with PID \d+ on node (?P<host>\S+)\s+exited\s+on\s+signal (?P<signal>\d+)`, remote: true},
	{pattern: `Process name: \[\S+,(?P<rank>\d+)\]\s+Exit code:\s+(?P<code>\d+)`, remote: true},
	{pattern: `MPI_ABORT was invoked on rank (?P<rank>\d+) in communicator MPI_COMM_WORLD(?s:.{0,100}?)[Ee]rrorcode:? (?P<code>\d+)`, remote: true},
	{pattern: `has exited due to process rank (?P<rank>\d+) with PID \d+ on\s+node (?P<host>\S+)`, remote: true},
	// Intel MPI and MPICH.
	{pattern: `Abort\((?P<code>\d+)\) on node (?P<rank>\d+) \(rank \d+ in comm \d+\): application called MPI_Abort`, remote: true},
	{pattern: `=\s+(?:RANK (?P<rank>\d+) )?PID \d+ RUNNING AT (?P<host>\S+)\s+=\s+(?:KILLED BY SIGNAL: (?P<signal>\d+)|EXIT STATUS: (?P<code>\d+)|EXIT CODE)`, remote: true, cleanUp: syscall.SIGKILL},
	// torchrun.
	{pattern: `rank\s+: (?P<rank>\d+) \(local_rank: \d+\)\s+exitcode\s+: (?:-(?P<signal>\d+)|(?P<code>\d+))`, cleanUp: syscall.SIGTERM},
}

// torchrunsFirstWords come before its summary, and right after the output of the rank that it has noticed.
const torchrunsFirstWords = "failed (exitcode: "

// endInOutput returns the end of the one rank that a launcher's summary blames, or nil if there is no summary.
// If it blames several alike, the end has no rank and no code.
func endInOutput(output string) *rankEnd {
	for _, s := range summaries {
		// Compiling them only now saves memory in every pod that does not fail.
		pattern := regexp.MustCompile(s.pattern)
		first := pattern.FindStringIndex(output)
		if first == nil {
			continue
		}
		var ends []*rankEnd
		for _, groups := range pattern.FindAllStringSubmatch(output, protocol.MaxRanks) {
			ends = append(ends, endInGroups(pattern, groups))
		}
		end := oddOneOut(ends, s.cleanUp)
		end.Remote = s.remote
		before, _, _ := strings.Cut(output[:first[0]], torchrunsFirstWords)
		end.output = before[max(len(before)-tailSize, 0):]
		end.Symptom = symptomOf(end.code, end.output)
		if s.remote && end.Symptom == protocol.LostPeer {
			// Open MPI 5 may hear of a peer's abort before the end that has caused it.
			end.Rank = nil
			end.Host = ""
		}
		return end
	}
	return nil
}

func endInGroups(pattern *regexp.Regexp, groups []string) *rankEnd {
	group := func(name string) string {
		if i := pattern.SubexpIndex(name); i >= 0 {
			return groups[i]
		}
		return ""
	}
	end := &rankEnd{confirmed: true, code: max(numberIn(group("code")), 0) % 256}
	if signal := numberIn(group("signal")); signal > 0 && signal < signalCodes {
		end.code = signalCodes + signal
	}
	end.Rank = rankNumber(numberIn(group("rank")))
	end.Host, _, _ = strings.Cut(group("host"), ".")
	return end
}

// oddOneOut picks the end that a launcher's own clean-up, or the loss of a peer, does not explain.
func oddOneOut(ends []*rankEnd, cleanUp syscall.Signal) *rankEnd {
	cleanUpCode := signalCodes + int(cleanUp)
	for _, code := range [...]int{cleanUpCode, 1} {
		if others := slices.DeleteFunc(slices.Clone(ends), func(end *rankEnd) bool { return end.code == code }); len(others) > 0 {
			ends = others
		}
	}
	// Hydra kills the culprit's neighbours, and may tell of those alone.
	if len(ends) == 1 && (cleanUp != syscall.SIGKILL || ends[0].code != cleanUpCode) {
		return ends[0]
	}
	vague := &rankEnd{confirmed: true}
	if !slices.ContainsFunc(ends, func(end *rankEnd) bool { return end.Host != ends[0].Host }) {
		vague.Host = ends[0].Host
	}
	return vague
}

// mpiRankVariables tell a process of its rank, under Open MPI and under Hydra.
var mpiRankVariables = []string{"OMPI_COMM_WORLD_RANK", "PMI_RANK"}

// withMPIRanks returns some ranks, and those of the MPI processes that run in the container now.
func withMPIRanks(known []int32, live tree) []int32 {
	const longestEnvironment = 32 << 10
	var buffer [longestEnvironment]byte
	for pid := range live {
		for variable := range strings.SplitSeq(readInto(buffer[:], procPath(pid, "environ")), "\x00") {
			name, value, _ := strings.Cut(variable, "=")
			if !slices.Contains(mpiRankVariables, name) {
				continue
			}
			if rank := int32(numberIn(value)); rank >= 0 && !slices.Contains(known, rank) && len(known) < protocol.MaxRanks {
				known = append(slices.Clip(known), rank)
			}
		}
	}
	return known
}
