// Package podspec reads, edits and validates the parts of a pod's spec: its containers, their variables and what they request.
package podspec
