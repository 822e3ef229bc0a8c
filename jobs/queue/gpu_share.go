package queue

import (
	"math"
	"strconv"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/jobkit/jobkit/jobs/queue/internal/packing"
)

// KubeShare's annotations.
const (
	keyRequest  = "kubeshare/gpu_request"
	keyLimit    = "kubeshare/gpu_limit"
	keyMemory   = "kubeshare/gpu_mem"
	keyDevice   = "kubeshare/GPUID"
	keyPriority = "lsalab.nthu/priority"
)

// shareOf reads the annotations found at path. With none of them, it is no share.
func shareOf(annotations map[string]string, path *field.Path) (packing.Share, field.ErrorList) {
	if annotations[keyRequest] == "" && annotations[keyLimit] == "" && annotations[keyMemory] == "" {
		return packing.Share{}, nil
	}
	invalid := func(key, fix string) (packing.Share, field.ErrorList) {
		return packing.Share{}, field.ErrorList{field.Invalid(path.Key(key), annotations[key], fix)}
	}
	request, err := strconv.ParseFloat(annotations[keyRequest], 64)
	if inRange := request > 0 && request <= 1; err != nil || !inRange {
		return invalid(keyRequest, `must be a fraction of one GPU, such as "0.5"`)
	}
	if text, set := annotations[keyLimit]; set {
		limit, err := strconv.ParseFloat(text, 64)
		if inRange := limit >= request && limit <= 1; err != nil || !inRange {
			return invalid(keyLimit, "must be between the request and 1.0")
		}
	}
	// The allowance keeps 0.007, which has no exact binary form, from rounding up to 8.
	share := packing.Share{Thousandths: max(int64(math.Ceil(request*1000-1e-6)), 1)}
	if text, set := annotations[keyMemory]; set {
		memory, err := strconv.ParseUint(text, 10, 46)
		if err != nil {
			return invalid(keyMemory, "must be a number of bytes")
		}
		share.Memory = int64(memory)
	}
	return share, nil
}
