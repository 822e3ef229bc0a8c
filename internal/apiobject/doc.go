// Package apiobject handles Kubernetes objects of any kind: their kind's name in status, what ties
// them to a job, and their decoding.
package apiobject
