// Package podspec reads and edits the parts of a pod's spec: its containers, their variables and what they request.
package podspec
