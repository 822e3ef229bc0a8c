// Package podspec reads, edits and validates the parts of a pod's spec: its containers and their variables.
package podspec
