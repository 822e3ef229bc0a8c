// Package limits holds the sizes that generated objects and stored numbers must stay within.
package limits

import "time"

// Count bounds every attempt and every count of incidents, so that their sums cannot overflow.
const Count = 1 << 29

// Seconds turns a number of seconds into a duration. It stops at a century, well short of overflow.
func Seconds(n int64) time.Duration {
	const century = 100 * 365 * 24 * 3600
	return time.Duration(min(n, century)) * time.Second
}

// Object is the most that we put in one object. It is a ConfigMap's limit, and
// leaves room for metadata below etcd's 1.5 MiB.
const Object = 1 << 20

// EnvValue is the longest value that exec accepts for a variable. Linux allows
// 128 KiB for the name, the equals sign, the value and a final NUL.
func EnvValue(name string) int { return 128<<10 - len(name) - 2 }

// Sooner is the shorter of two waits. One that is not positive means no wait at all.
func Sooner(a, b time.Duration) time.Duration {
	if a <= 0 || (b > 0 && b < a) {
		return max(b, 0)
	}
	return a
}
