// Package protocol has what a supervisor and its operator say to each other. It imports only the
// standard library.
//
// Running pods outlive an upgrade of the operator, so a field may be added here and never changed.
package protocol

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"time"
)

// The files in a supervised container.
const (
	// Folder is a writable volume with the program in it.
	Folder  = "/jobkit/supervisor"
	Program = Folder + "/supervisor"
	// OrdersFolder has the pod's annotation, as an [Order], and the job's key.
	OrdersFolder = "/jobkit/orders"
	OrderFile    = "order"
	KeyFile      = "key"
)

// OrderAnnotation is the key of the pod's annotation that its OrderFile shows.
const OrderAnnotation = "jobkit/order"

// The variables of a supervised container.
const (
	// ConfigVariable holds a [Config].
	ConfigVariable = "JOBKIT_SUPERVISOR"
	// ChildVariable holds the UID of the pod, or of its batch Job.
	ChildVariable = "JOBKIT_CHILD_UID"
	// PodVariable, NodeVariable and IndexVariable hold the pod's UID, its node, and its index in a batch Job.
	PodVariable   = "JOBKIT_POD_UID"
	NodeVariable  = "JOBKIT_NODE"
	IndexVariable = "JOB_COMPLETION_INDEX"
	// StepVariable names the file to which a program may write its step.
	StepVariable     = "JOB_PROGRESS_FILE"
	AttemptVariable  = "JOB_ATTEMPT"
	RestartsVariable = "JOB_RESTARTS"
	// AwaitedVariable, if set, is a file's [Digest], a space and its path. The command starts once the file has that content.
	AwaitedVariable = "JOBKIT_AWAITED_FILE"
	// RendezvousVariable gets an order's Suffix, if it is set. A store such as etcd refuses an id that has been used.
	RendezvousVariable = "PET_RDZV_ID"
)

// Placeholder stands for a variable in a command, where the kubelet would put only its first value.
func Placeholder(variable string) string { return "@jobkit-fresh:" + variable + "@" }

// CannotStart begins the termination message of a supervisor whose command cannot be run.
const CannotStart = "the supervisor cannot start the command: "

const (
	// Path is followed by the namespace and the name of the Secret with the job's key.
	Path = "/v1/reports/"
	// SignatureHeader has the [Signature] of a body that is not sealed.
	SignatureHeader = "Jobkit-Signature"
	// MaxBody bounds a request's body and a response's.
	MaxBody = 32 << 10
	// MaxMessage bounds a failure's message, as the kubelet does.
	MaxMessage = 4096
)

// Signature proves that a body is from somebody who has a job's key. Only the supervisors of
// format 2 sign, and get signed answers. Later ones use [SealReport].
func Signature(key, body []byte) string {
	mac := hmac.New(sha256.New, key)
	mac.Write(body)
	return hex.EncodeToString(mac.Sum(nil))
}

// Config is what a supervisor is told once.
type Config struct {
	// URL is where it reports.
	URL string `json:"url"`
	// Folder and OrdersFolder are where the volumes of those names are mounted.
	Folder       string `json:"folder"`
	OrdersFolder string `json:"ordersFolder"`
	// Hold keeps the container running after the command has failed, until an order comes.
	Hold bool `json:"hold,omitempty"`
	// Pattern picks the lines of output that are progress.
	Pattern string `json:"pattern,omitempty"`
	// Interval is the longest time between two reports.
	Interval time.Duration `json:"interval"`
	// MessageFile is the container's termination message path.
	MessageFile string `json:"messageFile,omitempty"`
	// ShowOutput makes the end of the output a failure's message, if that file is empty. Without
	// it no output leaves the container, and the message only says which MessagePatterns match it.
	ShowOutput      bool     `json:"showOutput,omitempty"`
	MessagePatterns []string `json:"messagePatterns,omitempty"`

	// Grace is the pod's grace period, StopSignal the number of the container's stop signal, and
	// PreStop its hook. A restart follows them as the kubelet would.
	Grace      time.Duration `json:"grace,omitempty"`
	StopSignal int           `json:"stopSignal,omitempty"`
	PreStop    *Hook         `json:"preStop,omitempty"`

	// MemoryFolders hold shared memory and the like, which a new pod would not inherit. With
	// OwnsMemory, no other container uses them, and a restart removes what an attempt has left there.
	MemoryFolders []string `json:"memoryFolders,omitempty"`
	OwnsMemory    bool     `json:"ownsMemory,omitempty"`
	// Defaults are variables that the command gets unless the container has them.
	Defaults map[string]string `json:"defaults,omitempty"`
	// Variables names those that each order to start sets anew.
	Variables []string `json:"variables,omitempty"`
	// WarmStart keeps Python interpreters waiting for the next attempt.
	WarmStart bool `json:"warmStart,omitempty"`
	// Check, if set, must pass before each attempt.
	Check *Check `json:"check,omitempty"`
}

// Check is a command that tests a pod's node. A spare runs it again after each Period.
type Check struct {
	Command []string      `json:"command"`
	Timeout time.Duration `json:"timeout"`
	Period  time.Duration `json:"period"`
}

// Hook is a command to run, or else a time to wait.
type Hook struct {
	Command []string      `json:"command,omitempty"`
	Sleep   time.Duration `json:"sleep,omitempty"`
}

// State is what a supervisor's processes are doing.
type State string

const (
	// Stopping means that processes of an earlier attempt are left.
	Stopping State = "Stopping"
	// Waiting means that there is no process, and that none of an earlier attempt will start.
	Waiting State = "Waiting"
	// Running means that the command has been started.
	Running State = "Running"
	// Failed means that the command has failed.
	Failed State = "Failed"
	// Succeeded means that it has exited with 0.
	Succeeded State = "Succeeded"
	// Leaving means that the container has been told to stop.
	Leaving State = "Leaving"
)

// NoAttempt is the attempt of a supervisor that has had no order.
const NoAttempt = -1

// Report is a supervisor's whole state. It has ages and no times, so clocks need not agree.
// An age of zero means never.
type Report struct {
	Child string `json:"child"`
	Pod   string `json:"pod"`
	Index int32  `json:"index,omitempty"`
	Node  string `json:"node,omitempty"`
	// Sequence rises with each report of a supervisor, and Born tells one supervisor of a pod from the next.
	Born     int64 `json:"born"`
	Sequence int64 `json:"sequence"`
	// Patience is how long the answer may wait for a new order.
	Patience time.Duration `json:"patience,omitempty"`

	Attempt int32 `json:"attempt"`
	State   State `json:"state"`

	StartAge  time.Duration `json:"startAge,omitempty"`
	OutputAge time.Duration `json:"outputAge,omitempty"`
	StepAge   time.Duration `json:"stepAge,omitempty"`
	// FirstStepAge is that of the attempt's first step.
	FirstStepAge time.Duration `json:"firstStepAge,omitempty"`
	Step         int64         `json:"step,omitempty"`
	Total        int64         `json:"total,omitempty"`
	// Worked is set if the attempt has got further than the one before it in this container.
	Worked bool `json:"worked,omitempty"`
	// Unclean is set if an earlier attempt has left shared memory that could not be removed.
	Unclean bool `json:"unclean,omitempty"`

	ExitAge     time.Duration `json:"exitAge,omitempty"`
	Code        int32         `json:"code,omitempty"`
	OutOfMemory bool          `json:"outOfMemory,omitempty"`
	Message     string        `json:"message,omitempty"`

	// End is the first end of a rank. It may come while the command still runs.
	End *End `json:"end,omitempty"`
	// Ranks are the MPI ranks that have run in the pod in this attempt.
	Ranks []int32 `json:"ranks,omitempty"`
	// GivesStacks is set unless the supervisor is of format 2.
	GivesStacks bool `json:"givesStacks,omitempty"`
	// Stacks answer the order's request of the number StacksAnswer.
	Stacks       []Stack `json:"stacks,omitempty"`
	StacksAnswer int64   `json:"stacksAnswer,omitempty"`
	// Recipes say what its waiting interpreters have imported, for the job's spares.
	Recipes []string `json:"recipes,omitempty"`
}

// IsNews reports whether an operator would act on what has changed since an earlier report of the same supervisor.
func (r Report) IsNews(earlier Report) bool {
	firstStep := earlier.StepAge == 0 && r.StepAge > 0
	return r.State != earlier.State || r.Attempt != earlier.Attempt || r.StacksAnswer != earlier.StacksAnswer || firstStep
}

// MaxRecipes bounds the size of a report's Recipes, as JSON.
const MaxRecipes = 12 << 10

// MaxRanks bounds a report's Ranks and its Stacks.
const MaxRanks = 256

// End is the end of one rank, or of a program that has none.
type End struct {
	Diagnosis
	// Age is the time since it began, and Code what it exits with.
	Age  time.Duration `json:"age"`
	Code int32         `json:"code"`
}

// Stack stands for the stack of a rank's main thread, which itself stays in the pod's log.
type Stack struct {
	Rank int32 `json:"rank"`
	// Digest is the same for equal stacks. It is empty if the rank has written none.
	Digest string `json:"digest,omitempty"`
	// Waits is set if it is in a call that waits for other ranks.
	Waits bool `json:"waits,omitempty"`
}

// Order is what a supervisor is to do. One for an attempt below its own means nothing, so an
// order that comes late or twice does no harm.
type Order struct {
	// Attempt, if it is above the supervisor's own, has it end its processes.
	Attempt int32 `json:"attempt"`
	// Start has it then run the command, once.
	Start    bool   `json:"start,omitempty"`
	Restarts int32  `json:"restarts,omitempty"`
	Suffix   string `json:"suffix,omitempty"`
	// Release has it exit as its command does, because no restart will follow.
	Release bool `json:"release,omitempty"`
	// StacksRequest, if it is not zero and has not been answered, has the ranks write their stacks.
	StacksRequest int64 `json:"stacksRequest,omitempty"`
	// Standby says that the pod is a spare in this attempt. Recipes are then a peer's.
	Standby bool     `json:"standby,omitempty"`
	Recipes []string `json:"recipes,omitempty"`
	// NoProgress says that the attempt before got no further than the one before that.
	NoProgress bool `json:"noProgress,omitempty"`
	// Variables are the values of the config's, for the rank that the pod now has.
	Variables map[string]string `json:"variables,omitempty"`
}

// IsNews reports whether an order asks anything of a supervisor that has made a report.
func (o Order) IsNews(report Report) bool {
	owesStacks := report.GivesStacks && report.State == Running && o.StacksRequest != 0 && o.StacksRequest != report.StacksAnswer
	return o.Attempt > report.Attempt || owesStacks ||
		(o.Attempt == report.Attempt && o.Start && report.State == Waiting) ||
		(o.Release && (report.State == Failed || report.State == Waiting))
}

// OrderIn reads the order in a pod's annotations.
func OrderIn(annotations map[string]string) (order Order, found bool) {
	found = json.Unmarshal([]byte(annotations[OrderAnnotation]), &order) == nil
	return order, found
}
