# Prometheus alerting rules for an operator that serves metrics.Jobs.
# docs/troubleshooting.md leads from each reason to its remedy.
groups:
- name: jobkit
  rules:
  - alert: JobkitJobStalled
    expr: max by (kind, job_namespace, reason) (jobkit_jobs_stalled) > 0
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: '{{ $value }} {{ $labels.kind }} in {{ $labels.job_namespace }} stalled with {{ $labels.reason }}.'
  - alert: JobkitJobWaitsTooLong
    # A place in a queue may rightly take hours.
    expr: max by (kind, job_namespace, reason) (jobkit_jobs_waiting{reason=~"ChildWaiting|Draining|Terminating|Refused"}) > 0
    for: 30m
    labels: {severity: warning}
    annotations:
      summary: '{{ $labels.kind }} jobs in {{ $labels.job_namespace }} have waited with {{ $labels.reason }} for 30 minutes.'
  - alert: JobkitOperatorFaults
    expr: sum by (kind, reason) (rate(jobkit_faults_total{reason=~"PluginFailed|Unreadable"}[5m])) > 0
    for: 10m
    labels: {severity: critical}
    annotations:
      summary: 'The controller of {{ $labels.kind }} keeps meeting {{ $labels.reason }}: see its log.'
  - alert: JobkitWritesRefused
    expr: sum by (kind, job_namespace) (rate(jobkit_faults_total{reason="Refused"}[5m])) > 0
    for: 30m
    labels: {severity: warning}
    annotations:
      summary: 'Writes for {{ $labels.kind }} in {{ $labels.job_namespace }} have been refused for 30 minutes.'
  - alert: JobkitManyDisruptions
    expr: sum by (reason) (increase(jobkit_disruptions_total[1h])) > 20
    labels: {severity: warning}
    annotations:
      summary: 'More than 20 replicas were lost to {{ $labels.reason }} in an hour.'
  - alert: JobkitSlowRecovery
    expr: histogram_quantile(0.9, sum by (kind, le) (rate(jobkit_time_to_recovery_seconds_bucket[1h]))) > 600
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: 'A tenth of the restarts of {{ $labels.kind }} take more than 10 minutes.'
