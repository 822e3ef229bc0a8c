package supervisor

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/jobkit/jobkit/internal/check"
	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/internal/podspec"
	"github.com/jobkit/jobkit/internal/protocol"
	"github.com/jobkit/jobkit/jobs/pods"
	"github.com/jobkit/jobkit/jobs/policy"
)

const (
	name         = "jobkit-supervisor"
	ordersVolume = "jobkit-orders"
)

// Options say where the supervisor and its Hub are. They are the same for all of an operator's jobs.
type Options struct {
	// Image holds a static build of examples/supervisor as /supervisor.
	Image string
	// URL is where pods reach the Hub, such as "http://operator.platform.svc:8082".
	URL string
}

// Setup is how one pod is supervised.
type Setup struct {
	Options
	// Secret holds the job's key, as [NewKey] makes it. It also names the job to the Hub.
	Secret types.NamespacedName
	// MainContainer names the container to wrap. It is the first if unset.
	MainContainer string
	// Order is the pod's first. Leave it nil in the template of an indexed batch Job, whose pods
	// may be made at any time. They ask the Hub, and report as that Job.
	Order *Order
	// Hold keeps the container running after its command has failed, so that the command can be
	// run again. If no Hub hears of the failure for a minute, the container exits as the command did.
	Hold bool
	// Pattern, if set, is an RE2 expression for the lines of output that are progress. Its groups
	// named step and total, if it has them, give those numbers.
	Pattern string
	// MessagePatterns are those of the job's failure rules. The supervisor matches them against the
	// failed rank's exception and last output, and a [pods.Result] then says which have matched. The output
	// itself leaves the pod only if the container's terminationMessagePolicy is FallbackToLogsOnError.
	MessagePatterns []string
	// Deadline is the progress deadline, if there is one. A short one makes reports more frequent.
	Deadline time.Duration
	// WarmStart keeps Python interpreters waiting, with their libraries imported, for the next attempt. It needs Hold.
	WarmStart bool
	// StartCheck, if set, must pass before each attempt. If it fails the container exits, which [pods.Ending] takes for a disruption.
	StartCheck *policy.StartCheck
	// Variables are those whose values depend on the pod's rank, in a job with spares. Give a spare the same names, with
	// any values. [SetOrder] gives the later ones, also to each $(NAME) in the command and in other variables. They need an Order.
	Variables map[string]string
}

// ErrNoCommand is the error of [Wrap] for a container that leaves its command to its image.
var ErrNoCommand = errors.New("the container has no command, and the supervisor cannot see its image's entry point")

// Wrap has the supervisor run a pod's command. Call it last, when the command is final. It
// adds an init container and two volumes, and does nothing to a pod that has them.
func Wrap(pod *corev1.Pod, setup Setup) error {
	if pod == nil {
		return errors.New("supervising a pod: it is nil")
	}
	main, err := podspec.Container(&pod.Spec, setup.MainContainer)
	if err = cmp.Or(err, setup.check()); err != nil {
		return fmt.Errorf("supervising a pod: %w", err)
	}
	if len(main.Command) == 0 {
		return ErrNoCommand
	}
	if IsWrapped(&pod.Spec) {
		return nil
	}
	child := "metadata.labels['" + batchv1.ControllerUidLabel + "']"
	if setup.Order != nil {
		child = "metadata.uid"
		SetOrder(pod, *setup.Order, setup.Variables)
	}
	deferFreshVariables(main, slices.Sorted(maps.Keys(setup.Variables)))
	main.Command = slices.Concat([]string{protocol.Program, "run"}, main.Command)
	pods.AddEnv(main,
		pods.Env(protocol.ConfigVariable, setup.config(&pod.Spec, main)),
		pods.Env(protocol.StepVariable, protocol.Folder+"/step"),
		fieldVariable(protocol.ChildVariable, child),
		fieldVariable(protocol.PodVariable, "metadata.uid"),
		fieldVariable(protocol.NodeVariable, "spec.nodeName"))
	addVolumes(&pod.Spec, main, setup.Secret.Name)
	pods.AddInitContainer(&pod.Spec, installer(&pod.Spec, main, setup.Image))
	return nil
}

// IsWrapped reports whether a pod runs under the supervisor.
func IsWrapped(spec *corev1.PodSpec) bool { return wrapped(spec) != nil }

func wrapped(spec *corev1.PodSpec) *corev1.Container {
	if spec == nil {
		return nil
	}
	for i := range spec.Containers {
		if command := spec.Containers[i].Command; len(command) > 0 && command[0] == protocol.Program {
			return &spec.Containers[i]
		}
	}
	return nil
}

// configOf reads back what Wrap has told a container's supervisor.
func configOf(main *corev1.Container) (config protocol.Config) {
	// With one that cannot be read, the supervisor does not start.
	_ = json.Unmarshal([]byte(podspec.EnvValue(main, protocol.ConfigVariable)), &config)
	return config
}

// NewKey returns the data of a job's Secret. Give it crypto/rand's Reader.
func NewKey(random io.Reader) (map[string][]byte, error) {
	key := make([]byte, 32)
	if _, err := io.ReadFull(random, key); err != nil {
		return nil, fmt.Errorf("making a supervisor's key: %w", err)
	}
	return map[string][]byte{protocol.KeyFile: key}, nil
}

func (s Setup) check() error {
	address, err := url.Parse(s.URL)
	switch {
	case s.Image == "":
		return errors.New("Options.Image must name the supervisor's image")
	case err != nil || address.Scheme != "http" || address.Host == "":
		return fmt.Errorf("Options.URL must be like http://operator.platform.svc:8082, not %q", s.URL)
	case s.Secret.Name == "":
		return errors.New("Setup.Secret must name the Secret with the job's key")
	case s.WarmStart && !s.Hold:
		return errors.New("Setup.WarmStart needs Hold")
	case len(s.Variables) > 0 && s.Order == nil:
		return errors.New("Setup.Variables need an Order")
	case s.StartCheck != nil && check.Command(s.StartCheck.Command) != nil:
		return fmt.Errorf("Setup.StartCheck.Command %w", check.Command(s.StartCheck.Command))
	}
	var budget check.PatternBudget
	if errs := budget.Validate(field.NewPath("Setup", "MessagePatterns"), s.MessagePatterns); len(errs) > 0 {
		return errs[0]
	}
	if err := new(check.PatternBudget).Spend(s.Pattern); err != nil {
		return fmt.Errorf("Setup.Pattern: %w", err)
	}
	return nil
}

func (s Setup) config(spec *corev1.PodSpec, main *corev1.Container) string {
	const shortest, longest = 250 * time.Millisecond, 15 * time.Second
	config := protocol.Config{
		URL:             strings.TrimSuffix(s.URL, "/") + protocol.Path + s.Secret.String(),
		Folder:          protocol.Folder,
		OrdersFolder:    protocol.OrdersFolder,
		Hold:            s.Hold,
		Pattern:         s.Pattern,
		Interval:        longest,
		MessageFile:     cmp.Or(main.TerminationMessagePath, corev1.TerminationMessagePathDefault),
		ShowOutput:      showsOutput(main),
		MessagePatterns: s.MessagePatterns,
		Grace:           graceOf(spec),
		StopSignal:      stopSignalOf(main),
		PreStop:         preStopOf(main),
	}
	config.WarmStart = s.WarmStart
	config.Variables = slices.Sorted(maps.Keys(s.Variables))
	if c := s.StartCheck; c != nil {
		const defaultSeconds = 300
		config.Check = &protocol.Check{
			Command: c.Command,
			Timeout: limits.Seconds(max(ptr.Deref(c.TimeoutSeconds, defaultSeconds), 1)),
			Period:  limits.Seconds(max(ptr.Deref(c.PeriodSeconds, defaultSeconds), 1)),
		}
	}
	config.MemoryFolders, config.OwnsMemory = memoryOf(spec, main)
	for _, variable := range podspec.FlightRecorder(main) {
		config.Defaults = labels.Merge(config.Defaults, labels.Set{variable.Name: variable.Value})
	}
	if s.Deadline > 0 {
		config.Interval = min(max(s.Deadline/5, shortest), longest)
	}
	encoded, _ := json.Marshal(config) // it has only plain fields
	return string(encoded)
}

func fieldVariable(name, path string) corev1.EnvVar {
	return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{FieldPath: path}}}
}

// deferFreshVariables leaves it to the supervisor to expand the variables that change at a restart.
func deferFreshVariables(main *corev1.Container, names []string) {
	names = append(names, protocol.AttemptVariable, protocol.RestartsVariable)
	if podspec.FindEnv(main, protocol.RendezvousVariable) != nil {
		names = append(names, protocol.RendezvousVariable)
	}
	pairs := []string{"$$", "$$"} // an escaped reference stays as it is
	for _, name := range names {
		pairs = append(pairs, "$("+name+")", protocol.Placeholder(name))
	}
	replacer := strings.NewReplacer(pairs...)
	main.Command = slices.Clone(main.Command)
	main.Args = slices.Clone(main.Args)
	main.Env = slices.Clone(main.Env)
	for _, words := range [...][]string{main.Command, main.Args} {
		for i := range words {
			words[i] = replacer.Replace(words[i])
		}
	}
	for i := range main.Env {
		main.Env[i].Value = replacer.Replace(main.Env[i].Value)
	}
}

func addVolumes(spec *corev1.PodSpec, main *corev1.Container, secret string) {
	order := corev1.DownwardAPIVolumeFile{Path: protocol.OrderFile, FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.annotations['" + protocol.OrderAnnotation + "']"}}
	orders := &corev1.ProjectedVolumeSource{Sources: []corev1.VolumeProjection{
		{DownwardAPI: &corev1.DownwardAPIProjection{Items: []corev1.DownwardAPIVolumeFile{order}}},
		{Secret: &corev1.SecretProjection{LocalObjectReference: corev1.LocalObjectReference{Name: secret}}},
	}}
	pods.AddVolume(spec, name, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
	pods.AddVolume(spec, ordersVolume, corev1.VolumeSource{Projected: orders})
	pods.AddMount(main, corev1.VolumeMount{Name: name, MountPath: protocol.Folder})
	pods.AddMount(main, corev1.VolumeMount{Name: ordersVolume, MountPath: protocol.OrdersFolder, ReadOnly: true})
}

// installer has the main container's CPU and memory, so that it adds nothing to the pod's
// requests, keeps its class of service, and passes the same quota.
func installer(spec *corev1.PodSpec, main *corev1.Container, image string) corev1.Container {
	context := podspec.HelperContext(spec, main)
	context.ReadOnlyRootFilesystem = ptr.To(true)
	return corev1.Container{
		Name:            name,
		Image:           image,
		Command:         []string{"/supervisor", "install", protocol.Program},
		VolumeMounts:    []corev1.VolumeMount{{Name: name, MountPath: protocol.Folder}},
		Resources:       corev1.ResourceRequirements{Requests: cpuAndMemory(main.Resources.Requests), Limits: cpuAndMemory(main.Resources.Limits)},
		SecurityContext: context,
	}
}

func cpuAndMemory(all corev1.ResourceList) corev1.ResourceList {
	var some corev1.ResourceList
	for _, resource := range [...]corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		if quantity, set := all[resource]; set {
			if some == nil {
				some = corev1.ResourceList{}
			}
			some[resource] = quantity.DeepCopy()
		}
	}
	return some
}
