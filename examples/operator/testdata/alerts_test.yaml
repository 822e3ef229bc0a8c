# Each alert is quiet at first, and then fires. Run by promtool test rules.
rule_files: [../config/monitoring/alerts.yaml]
tests:
- interval: 1m
  input_series:
  - {series: 'jobkit_jobs_stalled{kind="TFJob",job_namespace="team",reason="InvalidSpec"}', values: '2x10'}
  - {series: 'jobkit_jobs_stalled{kind="TFJob",job_namespace="team",reason="NameTaken"}', values: '0x10'}
  alert_rule_test:
  - {eval_time: 4m, alertname: JobkitJobStalled}
  - eval_time: 6m
    alertname: JobkitJobStalled
    exp_alerts:
    - exp_labels: {severity: warning, kind: TFJob, job_namespace: team, reason: InvalidSpec}
      exp_annotations: {summary: '2 TFJob in team stalled with InvalidSpec.'}
- interval: 1m
  input_series:
  - {series: 'jobkit_jobs_waiting{kind="TFJob",job_namespace="team",reason="Draining"}', values: '1x40'}
  - {series: 'jobkit_jobs_waiting{kind="TFJob",job_namespace="team",reason="Queued"}', values: '1x40'}
  alert_rule_test:
  - {eval_time: 29m, alertname: JobkitJobWaitsTooLong}
  - eval_time: 31m
    alertname: JobkitJobWaitsTooLong
    exp_alerts:
    - exp_labels: {severity: warning, kind: TFJob, job_namespace: team, reason: Draining}
      exp_annotations: {summary: 'TFJob jobs in team have waited with Draining for 30 minutes.'}
- interval: 1m
  input_series:
  - {series: 'jobkit_faults_total{kind="TFJob",job_namespace="team",reason="Unreadable"}', values: '0+6x20'}
  alert_rule_test:
  - {eval_time: 9m, alertname: JobkitOperatorFaults}
  - eval_time: 12m
    alertname: JobkitOperatorFaults
    exp_alerts:
    - exp_labels: {severity: critical, kind: TFJob, reason: Unreadable}
      exp_annotations: {summary: 'The controller of TFJob keeps meeting Unreadable: see its log.'}
- interval: 1m
  input_series:
  - {series: 'jobkit_faults_total{kind="TFJob",job_namespace="team",reason="Refused"}', values: '0+2x40'}
  alert_rule_test:
  - {eval_time: 29m, alertname: JobkitWritesRefused}
  - eval_time: 32m
    alertname: JobkitWritesRefused
    exp_alerts:
    - exp_labels: {severity: warning, kind: TFJob, job_namespace: team}
      exp_annotations: {summary: 'Writes for TFJob in team have been refused for 30 minutes.'}
- interval: 1m
  input_series:
  - {series: 'jobkit_disruptions_total{kind="TFJob",job_namespace="team",reason="Evicted"}', values: '0+1x60'}
  alert_rule_test:
  - {eval_time: 10m, alertname: JobkitManyDisruptions}
  - eval_time: 30m
    alertname: JobkitManyDisruptions
    exp_alerts:
    - exp_labels: {severity: warning, reason: Evicted}
      exp_annotations: {summary: 'More than 20 replicas were lost to Evicted in an hour.'}
- interval: 1m
  input_series:
  - {series: 'jobkit_time_to_recovery_seconds_bucket{kind="TFJob",job_namespace="team",le="600"}', values: '0x30'}
  - {series: 'jobkit_time_to_recovery_seconds_bucket{kind="TFJob",job_namespace="team",le="1800"}', values: '0+1x30'}
  - {series: 'jobkit_time_to_recovery_seconds_bucket{kind="TFJob",job_namespace="team",le="+Inf"}', values: '0+1x30'}
  alert_rule_test:
  - {eval_time: 10m, alertname: JobkitSlowRecovery}
  - eval_time: 20m
    alertname: JobkitSlowRecovery
    exp_alerts:
    - exp_labels: {severity: warning, kind: TFJob}
      exp_annotations: {summary: 'A tenth of the restarts of TFJob take more than 10 minutes.'}
