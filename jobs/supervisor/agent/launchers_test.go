//go:build linux

package agent

import (
	"fmt"
	"testing"

	"k8s.io/utils/ptr"
)

func TestALaunchersSummaryNamesNoInnocentRank(t *testing.T) {
	killed := func(rank int, host string) string {
		return fmt.Sprintf("=   RANK %d PID 25 RUNNING AT %s\n=   KILLED BY SIGNAL: 9 (Killed)\n", rank, host)
	}
	local := func(rank, code int) string {
		return fmt.Sprintf("  rank      : %d (local_rank: 0)\n  exitcode  : %d (pid: 7)\n", rank, code)
	}
	for output, want := range map[string]string{
		"  Process name: [[20357,1],3]\n  Exit code:    42":                                                               "rank 3 on , code 42",
		"prterun noticed that process rank 3 with PID 39 on node w-1.j exited on\nsignal 9 (Killed).":                     "rank 3 on w-1, code 137",
		"*** An error occurred in Socket closed\nprterun has exited due to process rank 1 with PID 0 on node w-0 calling": "rank -1 on , code 0",
		killed(2, "w-1"):                    "rank -1 on w-1, code 0",
		killed(0, "w-0") + killed(2, "w-1"): "rank -1 on , code 0",
		killed(2, "w-1") + "=   RANK 3 PID 9 RUNNING AT w-1\n=   KILLED BY SIGNAL: 11": "rank 3 on w-1, code 139",
		local(4, 1) + local(5, -15) + local(6, -9):                                     "rank 6 on , code 137",
		local(4, 1) + local(5, 1):                                                      "rank -1 on , code 0",
	} {
		end := endInOutput(output)
		if got := fmt.Sprintf("rank %d on %s, code %d", ptr.Deref(end.Rank, -1), end.Host, end.code); got != want {
			t.Errorf("got %s, want %s, from:\n%s", got, want, output)
		}
	}
}
