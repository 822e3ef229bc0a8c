// Package supervisor restarts a job's processes in the pods that they have, and hears how they get on.
//
// [Wrap] puts a small program in front of a pod's command. That program reports to a [Hub] in
// your operator, over HTTP, and takes its [Order] from there. Neither calls the API server.
//
// With package jobs, make [Options] the job's Supervisor and call [Hub.Supervise]; package driver does
// both. With package lifecycle, call [Wrap] and [Hub.DirectPods]. With neither, use [Hub.Direct]: give every pod
// an order with the next attempt and no Start, and once each [Process] is Stopped, the same order with Start.
package supervisor
