# promtool test rules config/prometheus/rules_test.yml
# Samples are a minute apart, and the clock starts at 0. A check without exp_alerts expects none.
rule_files: [rules.yml]
evaluation_interval: 1m

tests:
  - name: a restart is not an outage
    interval: 1m
    input_series:
      - series: up{job="weir", instance="a"}
        values: 1 0 0 1x6 0x10
    alert_rule_test:
      - {alertname: WeirDown, eval_time: 2m}
      - {alertname: WeirAbsent, eval_time: 15m}
      - alertname: WeirDown
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: critical, job: weir, instance: a}
            exp_annotations:
              summary: weir at a does not answer.
              runbook: docs/monitoring.md#weirdown

  - name: the last target is removed
    interval: 1m
    input_series:
      - series: up{job="weir", instance="a"}
        values: 1x4 stale
    alert_rule_test:
      - {alertname: WeirAbsent, eval_time: 10m}
      - alertname: WeirAbsent
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Prometheus has no weir to scrape.
              runbook: docs/monitoring.md#weirabsent

  - name: a lost database is one alert, and a blip is none
    interval: 1m
    input_series:
      - series: up{job="weir", instance="a"}
        values: 1x60
      - series: weir_database_up{job="weir", instance="a"}
        values: 1 0 1x7 0x50
      - series: weir_database_up{job="weir", instance="b"}
        values: 1x9 0x50
      - series: weir_pipeline_messages_total{job="weir", instance="a", pipeline="ct", outcome="filtered"}
        values: 0+100x9 900x50
      - series: weir_ct_last_head_timestamp_seconds{job="weir", instance="a", log="one"}
        values: 0+60x9 540x50
      - series: weir_ct_lag_entries{job="weir", instance="a", log="one"}
        values: 200000x60
      - series: weir_jobs{job="weir", instance="a", source="alert-slack"}
        values: 0x9 1x50
    alert_rule_test:
      - {alertname: WeirDatabaseLost, eval_time: 4m}
      - alertname: WeirDatabaseLost
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, job: weir}
            exp_annotations:
              summary: 2 of weir's daemons cannot write to the database.
              runbook: docs/monitoring.md#weirdatabaselost
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 55m
        exp_samples: [{labels: '{alertname="WeirDatabaseLost"}', value: 1}]

  - name: a lost network is one alert, and its end is none
    interval: 1m
    input_series:
      - series: up{job="weir", instance="a"}
        values: 1x80
      - series: weir_pipeline_messages_total{job="weir", instance="a", pipeline="ct", outcome="filtered"}
        values: 0+100x9 900x49 1000+100x20
      - series: weir_ct_last_head_timestamp_seconds{job="weir", instance="a", log="one"}
        values: 0+60x9 540x49 3600+60x20
      - series: weir_ct_last_head_timestamp_seconds{job="weir", instance="a", log="two"}
        values: 0+60x9 540x52 3780+60x17
      - series: weir_ct_lag_entries{job="weir", instance="a", log="one"}
        values: 0x80
      - series: weir_source_health{job="weir", instance="a", source="shodan", health="dead"}
        values: 0x14 1x49 0x15
      - series: weir_source_health{job="weir", instance="a", source="ares", health="dead"}
        values: 0x14 1x49 0x15
      - series: weir_jobs{job="weir", instance="a", source="alert-slack"}
        values: 0x9 1x51 0x18
    alert_rule_test:
      - {alertname: WeirNoProgress, eval_time: 12m}
      - alertname: WeirNoProgress
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, job: weir}
            exp_annotations:
              summary: weir reads nothing from any CT log.
              runbook: docs/monitoring.md#weirnoprogress
      - {alertname: WeirNoProgress, eval_time: 61m}
      - {alertname: WeirSourceDead, eval_time: 62m}
      - {alertname: WeirLogsSilent, eval_time: 62m}
      - {alertname: WeirAlertsUndelivered, eval_time: 61m}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 55m
        exp_samples: [{labels: '{alertname="WeirNoProgress"}', value: 1}]

  - name: idle logs are fine, but reading the same entries again is not progress
    interval: 1m
    input_series:
      - series: weir_pipeline_messages_total{job="weir", instance="a", pipeline="ct", outcome="filtered"}
        values: 500x40
      - series: weir_pipeline_messages_total{job="weir", instance="a", pipeline="ct", outcome="handed_back"}
        values: 0x19 0+256x20
      - series: weir_ct_last_head_timestamp_seconds{job="weir", instance="a", log="one"}
        values: 0+60x40
      - series: weir_ct_lag_entries{job="weir", instance="a", log="one"}
        values: 0x19 256x20
    alert_rule_test:
      - {alertname: WeirNoProgress, eval_time: 19m}
      - alertname: WeirNoProgress
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical, job: weir}
            exp_annotations:
              summary: weir reads nothing from any CT log.
              runbook: docs/monitoring.md#weirnoprogress

  - name: a daemon that never gets a log list
    interval: 1m
    input_series:
      - series: weir_pipeline_messages_total{job="weir", instance="a", pipeline="ct", outcome="filtered"}
        values: 0x20
    alert_rule_test:
      - alertname: WeirNoProgress
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, job: weir}
            exp_annotations:
              summary: weir reads nothing from any CT log.
              runbook: docs/monitoring.md#weirnoprogress

  - name: a counter that restarts is still progress
    interval: 1m
    input_series:
      - series: weir_pipeline_messages_total{job="weir", instance="a", pipeline="ct", outcome="filtered"}
        values: 0+900x9 0+100x20
      - series: weir_ct_last_head_timestamp_seconds{job="weir", instance="a", log="one"}
        values: 0+60x30
      - series: weir_ct_lag_entries{job="weir", instance="a", log="one"}
        values: 50x30
    alert_rule_test:
      - {alertname: WeirNoProgress, eval_time: 14m}
      - {alertname: WeirNoProgress, eval_time: 20m}

  - name: one broken log in twenty is tolerated, and two are not
    interval: 1m
    input_series:
      - series: weir_ct_last_head_timestamp_seconds{job="weir", instance="a", log="log1"}
        values: 0+60x70
      - series: weir_ct_last_head_timestamp_seconds{job="weir", instance="a", log="log2"}
        values: 0+60x70
      - series: weir_ct_last_head_timestamp_seconds{job="weir", instance="a", log="log3"}
        values: 0+60x70
      - series: weir_ct_last_head_timestamp_seconds{job="weir", instance="a", log="log4"}
        values: 0+60x70
      - series: weir_ct_last_head_timestamp_seconds{job="weir", instance="a", log="log5"}
        values: 0+60x70
      - series: weir_ct_last_head_timestamp_seconds{job="weir", instance="a", log="log6"}
        values: 0+60x70
      - series: weir_ct_last_head_timestamp_seconds{job="weir", instance="a", log="log7"}
        values: 0+60x70
      - series: weir_ct_last_head_timestamp_seconds{job="weir", instance="a", log="log8"}
        values: 0+60x70
      - series: weir_ct_last_head_timestamp_seconds{job="weir", instance="a", log="log9"}
        values: 0+60x70
      - series: weir_ct_last_head_timestamp_seconds{job="weir", instance="a", log="log10"}
        values: 0+60x70
      - series: weir_ct_last_head_timestamp_seconds{job="weir", instance="a", log="log11"}
        values: 0+60x70
      - series: weir_ct_last_head_timestamp_seconds{job="weir", instance="a", log="log12"}
        values: 0+60x70
      - series: weir_ct_last_head_timestamp_seconds{job="weir", instance="a", log="log13"}
        values: 0+60x70
      - series: weir_ct_last_head_timestamp_seconds{job="weir", instance="a", log="log14"}
        values: 0+60x70
      - series: weir_ct_last_head_timestamp_seconds{job="weir", instance="a", log="log15"}
        values: 0+60x70
      - series: weir_ct_last_head_timestamp_seconds{job="weir", instance="a", log="log16"}
        values: 0+60x70
      - series: weir_ct_last_head_timestamp_seconds{job="weir", instance="a", log="log17"}
        values: 0+60x70
      - series: weir_ct_last_head_timestamp_seconds{job="weir", instance="a", log="log18"}
        values: 0+60x70
      - series: weir_ct_last_head_timestamp_seconds{job="weir", instance="a", log="broken"}
        values: 0x70
      - series: weir_ct_last_head_timestamp_seconds{job="weir", instance="b", log="breaks"}
        values: 0+60x29 1740x40
    alert_rule_test:
      - {alertname: WeirLogsSilent, eval_time: 45m}
      - alertname: WeirLogsSilent
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning, job: weir}
            exp_annotations:
              summary: 10% of the CT logs give no head.
              runbook: docs/monitoring.md#weirlogssilent

  - name: a log that is disabled, or has moved, is not silent
    interval: 1m
    input_series:
      - series: weir_ct_last_head_timestamp_seconds{job="weir", instance="a", log="off"}
        values: 0x40
      - series: weir_source_health{job="weir", instance="a", source="ct:off", health="disabled"}
        values: 1x40
      - series: weir_ct_last_head_timestamp_seconds{job="weir", instance="a", log="moved"}
        values: 0x40
      - series: weir_ct_last_head_timestamp_seconds{job="weir", instance="b", log="moved"}
        values: 0+60x40
    alert_rule_test:
      - {alertname: WeirLogsSilent, eval_time: 40m}

  - name: lag counts while it grows, on whichever daemon
    interval: 1m
    input_series:
      - series: weir_ct_lag_entries{job="weir", instance="a", log="growing"}
        values: 200000+1000x29 stale
      - series: weir_ct_last_head_timestamp_seconds{job="weir", instance="a", log="growing"}
        values: 0+60x29 stale
      - series: weir_ct_lag_entries{job="weir", instance="b", log="growing"}
        values: _x30 230000+1000x30
      - series: weir_ct_last_head_timestamp_seconds{job="weir", instance="b", log="growing"}
        values: _x30 1800+60x30
      - series: weir_ct_lag_entries{job="weir", instance="a", log="shrinking"}
        values: 900000-1000x60
      - series: weir_ct_last_head_timestamp_seconds{job="weir", instance="a", log="shrinking"}
        values: 0+60x60
      - series: weir_ct_lag_entries{job="weir", instance="a", log="broken"}
        values: 900000x60
      - series: weir_ct_last_head_timestamp_seconds{job="weir", instance="a", log="broken"}
        values: 0x60
      - series: weir_ct_lag_entries{job="weir", instance="a", log="slight"}
        values: 0+10x60
      - series: weir_ct_last_head_timestamp_seconds{job="weir", instance="a", log="slight"}
        values: 0+60x60
    alert_rule_test:
      - {alertname: WeirLogsLagging, eval_time: 40m}
      - alertname: WeirLogsLagging
        eval_time: 50m
        exp_alerts:
          - exp_labels: {severity: warning, job: weir}
            exp_annotations:
              summary: weir is far behind on 1 of the CT logs, and is not catching up.
              runbook: docs/monitoring.md#weirlogslagging

  - name: a dead service is one alert, whatever the daemons and registries
    interval: 1m
    input_series:
      - series: weir_source_health{job="weir", instance="a", source="rdap:one.test", health="dead"}
        values: 1x30
      - series: weir_source_health{job="weir", instance="a", source="rdap:two.test", health="dead"}
        values: 1x30
      - series: weir_source_health{job="weir", instance="b", source="rdap:two.test", health="dead"}
        values: 1x30
      - series: weir_source_health{job="weir", instance="a", source="crtsh", health="dead"}
        values: 1x10 0x19
      - series: weir_source_health{job="weir", instance="a", source="ct:one", health="dead"}
        values: 1x30
      - series: weir_source_health{job="weir", instance="a", source="alert-slack", health="dead"}
        values: 1x30
    alert_rule_test:
      - {alertname: WeirSourceDead, eval_time: 20m}
      - alertname: WeirSourceDead
        eval_time: 26m
        exp_alerts:
          - exp_labels: {severity: warning, job: weir, service: rdap}
            exp_annotations:
              summary: rdap has been failing for half an hour.
              runbook: docs/monitoring.md#weirsourcedead

  - name: flapping has to outlast one bad spell
    interval: 1m
    input_series:
      - series: weir_source_health{job="weir", instance="a", source="shodan", health="flapping"}
        values: 1x20 0 0 1x27
      - series: weir_source_health{job="weir", instance="a", source="crtsh", health="flapping"}
        values: 1x29 0x20
      - series: weir_source_health{job="weir", instance="a", source="ct:one", health="flapping"}
        values: 1x50
    alert_rule_test:
      - {alertname: WeirBreakerFlapping, eval_time: 30m}
      - alertname: WeirBreakerFlapping
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: warning, job: weir, service: shodan}
            exp_annotations:
              summary: shodan keeps failing and recovering.
              runbook: docs/monitoring.md#weirbreakerflapping

  - name: a refused key
    interval: 1m
    input_series:
      - series: weir_source_stopped{job="weir", instance="a", source="shodan"}
        values: 0x9 1x10
      - series: weir_source_stopped{job="weir", instance="b", source="shodan"}
        values: 0x9 1x10
    alert_rule_test:
      - {alertname: WeirKeyRefused, eval_time: 9m}
      - alertname: WeirKeyRefused
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, job: weir, source: shodan}
            exp_annotations:
              summary: shodan refuses weir's key.
              runbook: docs/monitoring.md#weirkeyrefused

  - name: daemons share a quota
    interval: 1m
    input_series:
      - series: weir_quota_used{job="weir", instance="a", source="virustotal", period="day"}
        values: 250x9 450x9 0x5
      - series: weir_quota_limit{job="weir", instance="a", source="virustotal", period="day"}
        values: 500x25
      - series: weir_quota_used{job="weir", instance="b", source="virustotal", period="day"}
        values: 250x9 450x9 0x5
      - series: weir_quota_limit{job="weir", instance="b", source="virustotal", period="day"}
        values: 500x25
    alert_rule_test:
      - {alertname: WeirQuotaNearlySpent, eval_time: 9m}
      - alertname: WeirQuotaNearlySpent
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, job: weir, source: virustotal}
            exp_annotations:
              summary: 90% of a quota for virustotal is spent.
              runbook: docs/monitoring.md#weirquotanearlyspent
      - {alertname: WeirQuotaNearlySpent, eval_time: 21m}

  - name: old dead letters, a restart and a stray one are not growth
    interval: 1m
    input_series:
      - series: weir_pipeline_messages_total{job="weir", instance="a", pipeline="ct", outcome="dead"}
        values: 500x29 0x9 1x29 2+2x20
    alert_rule_test:
      - {alertname: WeirDeadLettersGrowing, eval_time: 65m}
      - alertname: WeirDeadLettersGrowing
        eval_time: 85m
        exp_alerts:
          - exp_labels: {severity: warning, job: weir, pipeline: ct}
            exp_annotations:
              summary: More than 10 records from ct became dead letters within an hour.
              runbook: docs/monitoring.md#weirdeadlettersgrowing

  - name: a target that takes nothing, beside a busy one
    interval: 1m
    input_series:
      - series: weir_jobs{job="weir", instance="a", source="alert-slack"}
        values: 3x30
      - series: weir_jobs{job="weir", instance="b", source="alert-slack"}
        values: 3x30
      - series: weir_source_replies_total{job="weir", instance="a", source="alert-slack", reply="answer"}
        values: 7x30
      - series: weir_jobs{job="weir", instance="a", source="alert-webhook"}
        values: 5x30
      - series: weir_source_replies_total{job="weir", instance="b", source="alert-webhook", reply="answer"}
        values: 0+1x30
      - series: weir_jobs{job="weir", instance="a", source="shodan"}
        values: 900x30
    alert_rule_test:
      - {alertname: WeirAlertsUndelivered, eval_time: 10m}
      - alertname: WeirAlertsUndelivered
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical, job: weir, source: alert-slack}
            exp_annotations:
              summary: alert-slack takes no messages; 3 queued.
              runbook: docs/monitoring.md#weiralertsundelivered

  - name: a refused config, unless it is corrected at once
    interval: 1m
    input_series:
      - series: weir_config_loaded{job="weir", instance="a"}
        values: 1 0 0 1x6 0x10
    alert_rule_test:
      - {alertname: WeirReloadFailed, eval_time: 2m}
      - alertname: WeirReloadFailed
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, job: weir, instance: a}
            exp_annotations:
              summary: weir at a refused its new config, and runs on the old one.
              runbook: docs/monitoring.md#weirreloadfailed
