// Package limits holds the sizes that generated objects must stay within.
package limits

// Object is the most that we put in one object. It is a ConfigMap's limit, and
// leaves room for metadata below etcd's 1.5 MiB.
const Object = 1 << 20

// EnvValue is the longest value that exec accepts for a variable. Linux allows
// 128 KiB for the name, the equals sign, the value and a final NUL.
func EnvValue(name string) int { return 128<<10 - len(name) - 2 }
