# Alerts for weir; docs/monitoring.md has the runbook. A job is the daemons that share one database.
#
# WeirDatabaseLost and WeirNoProgress fire first. While they do, and for five minutes after, the rules that would only
# repeat them hold back. Keep the rules in one group, which is evaluated in order.
groups:
  - name: weir
    rules:
      - alert: WeirDown
        expr: up{job=~"weir.*"} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "weir at {{ $labels.instance }} does not answer."
          runbook: docs/monitoring.md#weirdown

      - alert: WeirAbsent
        expr: absent(up{job=~"weir.*"})
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Prometheus has no weir to scrape.
          runbook: docs/monitoring.md#weirabsent

      # An average, so that one commit that gets through does not end it.
      - alert: WeirDatabaseLost
        expr: count by (job) (avg_over_time(weir_database_up[3m]) < 0.5)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} of weir's daemons cannot write to the database."
          runbook: docs/monitoring.md#weirdatabaselost

      # Reading nothing is fine while logs give heads and none has new entries.
      - alert: WeirNoProgress
        expr: |
          sum by (job) (rate(weir_pipeline_messages_total{pipeline="ct", outcome!="handed_back"}[5m])) == 0
          unless (
            max by (job) (weir_ct_lag_entries) == 0
            and time() - max by (job) (weir_ct_last_head_timestamp_seconds) < 300
          )
          unless on (job) max_over_time(ALERTS{alertname="WeirDatabaseLost", alertstate="firing"}[5m])
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: weir reads nothing from any CT log.
          runbook: docs/monitoring.md#weirnoprogress

      # A share, since a few of the public logs are broken at any time. An idle log still gives heads.
      - alert: WeirLogsSilent
        expr: |
          count by (job) (
            time() - max by (job, log) (weir_ct_last_head_timestamp_seconds) > 600
            unless on (job, log)
              label_replace(weir_source_health{health="disabled"} == 1, "log", "$1", "source", "ct:(.*)")
          )
          / count by (job) (max by (job, log) (weir_ct_last_head_timestamp_seconds)) > 0.05
          unless on (job) max_over_time(ALERTS{alertname=~"WeirDatabaseLost|WeirNoProgress", alertstate="firing"}[5m])
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the CT logs give no head."
          runbook: docs/monitoring.md#weirlogssilent

      # Without the instance, a log keeps its history when it moves to another daemon.
      - alert: WeirLogsLagging
        expr: |
          count by (job) (
            max by (job, log) (weir_ct_lag_entries) > 100000
            and max by (job, log) (weir_ct_lag_entries) >= max by (job, log) (weir_ct_lag_entries offset 15m)
            and time() - max by (job, log) (weir_ct_last_head_timestamp_seconds) < 600
          )
          unless on (job) max_over_time(ALERTS{alertname=~"WeirDatabaseLost|WeirNoProgress", alertstate="firing"}[5m])
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "weir is far behind on {{ $value }} of the CT logs, and is not catching up."
          runbook: docs/monitoring.md#weirlogslagging

      # Each RDAP registry is a source, rdap:HOST. They count as one service here and in the next rule.
      - alert: WeirSourceDead
        expr: |
          max by (job, service) (label_replace(
            weir_source_health{health="dead", source!~"ct:.*|alert-.*"}, "service", "$1", "source", "([^:]+).*"
          )) == 1
          unless on (job) max_over_time(ALERTS{alertname=~"WeirDatabaseLost|WeirNoProgress", alertstate="firing"}[5m])
        for: 25m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.service }} has been failing for half an hour."
          runbook: docs/monitoring.md#weirsourcedead

      - alert: WeirBreakerFlapping
        expr: |
          max by (job, service) (label_replace(
            max_over_time(weir_source_health{health="flapping", source!~"ct:.*"}[5m]),
            "service", "$1", "source", "([^:]+).*"
          )) == 1
          unless on (job, service) ALERTS{alertname="WeirSourceDead", alertstate="firing"}
          unless on (job) max_over_time(ALERTS{alertname=~"WeirDatabaseLost|WeirNoProgress", alertstate="firing"}[5m])
        # Longer than the half hour for which one bad spell counts as flapping.
        for: 40m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.service }} keeps failing and recovering."
          runbook: docs/monitoring.md#weirbreakerflapping

      - alert: WeirKeyRefused
        expr: max by (job, source) (weir_source_stopped{source!~"alert-.*"}) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.source }} refuses weir's key."
          runbook: docs/monitoring.md#weirkeyrefused

      # The daemon stops at 90%, leaving the rest for look-ups, so a higher threshold would never be reached.
      - alert: WeirQuotaNearlySpent
        expr: max by (job, source) (weir_quota_used / (weir_quota_limit > 0)) >= 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of a quota for {{ $labels.source }} is spent."
          runbook: docs/monitoring.md#weirquotanearlyspent

      # Not weir_dead_letters_total: most of its series appear with their first letters, which increase() misses.
      - alert: WeirDeadLettersGrowing
        expr: sum by (job, pipeline) (increase(weir_pipeline_messages_total{outcome="dead"}[1h])) > 10
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "More than 10 records from {{ $labels.pipeline }} became dead letters within an hour."
          runbook: docs/monitoring.md#weirdeadlettersgrowing

      # A queue that is never empty is fine while the target takes messages.
      - alert: WeirAlertsUndelivered
        expr: |
          max by (job, source) (weir_jobs{source=~"alert-.*"}) > 0
          unless on (job, source) rate(weir_source_replies_total{source=~"alert-.*", reply="answer"}[5m]) > 0
          unless on (job) max_over_time(ALERTS{alertname=~"WeirDatabaseLost|WeirNoProgress", alertstate="firing"}[5m])
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.source }} takes no messages; {{ $value }} queued."
          runbook: docs/monitoring.md#weiralertsundelivered

      - alert: WeirReloadFailed
        expr: weir_config_loaded == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "weir at {{ $labels.instance }} refused its new config, and runs on the old one."
          runbook: docs/monitoring.md#weirreloadfailed
