package protocol

import (
	"slices"
	"strings"
)

// What an end shows of its cause. Package pods documents them.
const (
	OwnError  = "OwnError"
	NodeError = "NodeError"
	LostPeer  = "LostPeer"
)

// nodeErrors are the words of drivers and libraries for broken hardware. A program's own mistakes,
// such as an illegal memory access, are not among them.
var nodeErrors = []string{
	"uncorrectable ECC error",
	"uncorrectable NVLink error",
	"has fallen off the bus",
	"GPU is lost",
	"GPU requires reset",
	"CUDA-capable device(s) is/are busy or unavailable",
	"system not yet initialized",
	"local catastrophic error",
}

// peerLosses are the words in which Gloo, NCCL, PyTorch's store, torchrun, JAX, TensorFlow and
// Open MPI say that a peer has gone or has not come. Bare words such as "Connection reset" are left
// out, since a download fails with those too.
var peerLosses = []string{
	"Connection closed by peer",
	"gloo/transport/",
	"ncclRemoteError",
	"remote process exited or there was a network error",
	"Watchdog caught collective operation timeout",
	"NCCL communicator was aborted",
	"Connection closed by remote peer",
	"DistNetworkError",
	"DistStoreError",
	"RendezvousConnectionError",
	"RendezvousClosedError",
	"RendezvousTimeoutError",
	"failed to pass monitoredBarrier",
	"the JAX distributed service detected fatal errors",
	"An error occurred in Socket closed",
	"Collective ops is aborted by",
}

// SymptomIn is NodeError or LostPeer if an error's text shows that, and otherwise empty.
func SymptomIn(text string) string {
	shows := func(phrase string) bool { return strings.Contains(text, phrase) }
	switch {
	case text == "":
	case slices.ContainsFunc(nodeErrors, shows):
		return NodeError
	case slices.ContainsFunc(peerLosses, shows):
		return LostPeer
	}
	return ""
}

// IsCommonCode reports whether an exit code is one that the loss of a peer gives too: 1 for an
// uncaught exception, and 134 for the abort with which NCCL's watchdog and JAX end a process.
func IsCommonCode(code int32) bool { return code == 1 || code == 134 }
