package pytorch

import (
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/internal/check"
	"github.com/jobkit/jobkit/internal/framework"
	"github.com/jobkit/jobkit/internal/limits"
	"github.com/jobkit/jobkit/jobs"
)

var (
	specsPath   = field.NewPath("spec", "pytorchReplicaSpecs")
	elasticPath = field.NewPath("spec", "elasticPolicy")
)

func (s *Spec) validate(job jobs.Job) field.ErrorList {
	var errs field.ErrorList
	if master := job.Role(Master); master.Replicas > 1 {
		errs = append(errs, field.Invalid(master.Path.Child("replicas"), master.Replicas, "must be at most 1"))
	}
	errs = append(errs, framework.FixedRankErrors(job.Role(Worker), rankVariables...)...)
	if job.Role(Master).Replicas == 0 {
		errs = append(errs, framework.FixedRankErrors(job.Role(Worker), "MASTER_ADDR", "PET_MASTER_ADDR")...)
	}
	if s.NprocPerNode != nil && !validProcs(s.NprocPerNode.String()) {
		errs = append(errs, field.Invalid(field.NewPath("spec", "nprocPerNode"), s.NprocPerNode.String(), procsRule))
	}
	if s.ElasticPolicy != nil {
		errs = slices.Concat(errs, s.validateSize(job), s.ElasticPolicy.validateRendezvous(elasticPath), s.validateMetrics())
	}
	return errs
}

const procsRule = `must be a whole number above 0, "auto", "cpu" or "gpu"`

func validProcs(procs string) bool {
	n, err := strconv.ParseUint(procs, 10, 31)
	return (err == nil && n > 0) || procs == "auto" || procs == "cpu" || procs == "gpu"
}

func (s *Spec) validateSize(job jobs.Job) field.ErrorList {
	policy, workers := s.ElasticPolicy, job.Role(Worker)
	nodes := workers.Replicas + job.Role(Master).Replicas
	least, most := policy.bounds(nodes)
	var errs field.ErrorList
	switch {
	case workers.Replicas <= 0:
		errs = append(errs, field.Required(specsPath.Key(Worker), "an elastic job needs at least one worker"))
	case least < 1 || least > most:
		errs = append(errs, field.Invalid(elasticPath.Child("minReplicas"), least, "must be at least 1 and at most maxReplicas"))
	case nodes < least || workers.Replicas > most:
		errs = append(errs, field.Invalid(workers.Path.Child("replicas"), workers.Replicas,
			fmt.Sprintf("must be between the elastic policy's minReplicas of %d and maxReplicas of %d", least, most)))
	}
	errs = slices.Concat(errs, check.AtLeast(elasticPath.Child("maxRestarts"), policy.MaxRestarts, 0),
		check.AtLeast(elasticPath.Child("nProcPerNode"), policy.NProcPerNode, 1))
	if n := policy.NProcPerNode; n != nil && s.procs() != itoa(*n) {
		errs = append(errs, field.Invalid(elasticPath.Child("nProcPerNode"), *n, "contradicts spec.nprocPerNode: keep only that"))
	}
	return errs
}

func (p *ElasticPolicy) validateRendezvous(path *field.Path) field.ErrorList {
	errs := check.UnsetOrOneOf(path.Child("rdzvBackend"), p.RDZVBackend, c10d, "etcd", "etcd-v2")
	if host := p.RDZVHost; host != "" && net.ParseIP(host) == nil && len(validation.IsDNS1123Subdomain(strings.ToLower(strings.TrimSuffix(host, ".")))) > 0 {
		errs = append(errs, field.Invalid(path.Child("rdzvHost"), host, "must be a host name or an IP address, with no port"))
	}
	if port := p.RDZVPort; port != nil && len(validation.IsValidPortNum(int(*port))) > 0 {
		errs = append(errs, field.Invalid(path.Child("rdzvPort"), *port, "must be between 1 and 65535"))
	}
	size := len(p.RDZVID) + len("is_host=0")
	for i, conf := range p.RDZVConf {
		path := path.Child("rdzvConf").Index(i)
		if strings.TrimSpace(conf.Key) == "" || strings.ContainsAny(conf.Key, ",=\x00") {
			errs = append(errs, field.Invalid(path.Child("key"), conf.Key, `must not be empty, or hold "," or "="`))
		}
		if strings.TrimSpace(conf.Value) == "" || strings.ContainsAny(conf.Value, ",\x00") {
			errs = append(errs, field.Invalid(path.Child("value"), conf.Value, `must not be empty or hold ",", which torchrun cannot read`))
		}
		size += len(conf.Key) + len(conf.Value) + 2
	}
	if strings.Contains(p.RDZVID, "\x00") {
		errs = append(errs, field.Invalid(path.Child("rdzvId"), p.RDZVID, "must not hold a NUL"))
	}
	if room := limits.EnvValue("PET_RDZV_CONF"); size > room {
		errs = append(errs, field.Forbidden(path, fmt.Sprintf("rdzvId and rdzvConf take %d bytes, and Linux's 128 KiB limit leaves room for %d", size, room)))
	}
	return errs
}

// validateMetrics asks for what the scale subresource's fixed path needs.
func (s *Spec) validateMetrics() field.ErrorList {
	if len(s.ElasticPolicy.Metrics) == 0 {
		return nil
	}
	var errs field.ErrorList
	if s.ReplicaSpecs[Worker].Replicas == nil {
		errs = append(errs, field.Required(specsPath.Key(Worker).Child("replicas"), `the autoscaler needs it, under the exact key "Worker"`))
	}
	for i, metric := range s.ElasticPolicy.Metrics {
		sources := map[string]bool{
			"Resource": metric.Resource != nil, "ContainerResource": metric.ContainerResource != nil,
			"Pods": metric.Pods != nil, "Object": metric.Object != nil, "External": metric.External != nil,
		}
		if !sources[string(metric.Type)] {
			errs = append(errs, field.Invalid(elasticPath.Child("metrics").Index(i).Child("type"), string(metric.Type), "must name the source that the metric sets"))
		}
	}
	return errs
}
