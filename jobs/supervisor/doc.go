// Package supervisor restarts a job's processes in the pods that they have, and hears how they get on.
//
// [Wrap] puts a small program in front of a pod's command. That program reports to a [Hub] in
// your operator, over HTTP, and takes its [Order] from there. Neither calls the API server.
//
// To restart in place, give every pod an order with the next attempt and no Start. Once each
// [Process] is Stopped, give the same order with Start. Package jobs does all of that for a
// run policy with RestartInPlace.
package supervisor
