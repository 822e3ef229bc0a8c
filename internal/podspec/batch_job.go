package podspec

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// PodsAtOnce is the lesser of a Job's parallelism and completions.
func PodsAtOnce(spec *batchv1.JobSpec) int32 {
	parallelism := ptr.Deref(spec.Parallelism, 1)
	return min(parallelism, ptr.Deref(spec.Completions, parallelism))
}

// FixedPartHash is a hash of the part of a Job's spec that its resumption cannot change. It is stored, so its input never changes.
func FixedPartHash(spec batchv1.JobSpec) string {
	pod := &spec.Template
	pod.ObjectMeta = metav1.ObjectMeta{}
	pod.Spec.NodeSelector = nil
	pod.Spec.Tolerations = nil
	pod.Spec.SchedulingGates = nil
	if affinity := pod.Spec.Affinity; affinity != nil {
		pod.Spec.Affinity = nil
		if affinity.PodAffinity != nil || affinity.PodAntiAffinity != nil {
			pod.Spec.Affinity = &corev1.Affinity{PodAffinity: affinity.PodAffinity, PodAntiAffinity: affinity.PodAntiAffinity}
		}
	}
	data, _ := json.Marshal(spec) // an API type always encodes
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}
