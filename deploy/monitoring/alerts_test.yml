# promtool test rules alerts_test.yml
rule_files: [alerts.yml]

tests:
  - name: a first drop alerts for a while, and a repeat never does
    interval: 1m
    input_series:
      - series: tacet_matrix_dropped_total{job="tacet", reason="foreign_origin"}
        values: _x20 1x40
      - series: tacet_matrix_dropped_total{job="tacet", reason="repeat"}
        values: 0+1x60
    alert_rule_test:
      - {alertname: TacetDropsMatrixPushes, eval_time: 10m}
      - alertname: TacetDropsMatrixPushes
        eval_time: 21m
        exp_alerts:
          - exp_labels: {job: tacet, reason: foreign_origin, severity: warning}
            exp_annotations:
              summary: Matrix pushes are being dropped (foreign_origin). Run tacet doctor.
      - {alertname: TacetDropsMatrixPushes, eval_time: 40m}

  - name: a refused or dropped wake alerts, and a retried or merged one does not
    interval: 1m
    input_series:
      - series: tacet_wakes_total{job="tacet", platform="apns", class="config"}
        values: 0x20 1x60
      - series: tacet_wakes_total{job="tacet", platform="fcm", class="dropped"}
        values: 0x50 1x30
      - series: tacet_wakes_total{job="tacet", platform="apns", class="later"}
        values: 0+1x80
      - series: tacet_wakes_total{job="tacet", platform="apns", class="coalesced"}
        values: 0+1x80
    alert_rule_test:
      - {alertname: TacetLosesWakes, eval_time: 10m}
      - alertname: TacetLosesWakes
        eval_time: 22m
        exp_alerts:
          - exp_labels: {job: tacet, platform: apns, class: config, severity: warning}
            exp_annotations:
              summary: Wakes for apns are refused or dropped (config). Run tacet doctor.
      - alertname: TacetLosesWakes
        eval_time: 52m
        exp_alerts:
          - exp_labels: {job: tacet, platform: fcm, class: dropped, severity: warning}
            exp_annotations:
              summary: Wakes for fcm are refused or dropped (dropped). Run tacet doctor.

  - name: a node that drains is not taken for a failed store
    interval: 1m
    input_series:
      - series: ntfy_http_requests_total{job="tacet", http_code="503", ntfy_code="50301"}
        values: 0+1x30
      - series: ntfy_http_requests_total{job="tacet", http_code="503", ntfy_code="50390"}
        values: _x20 1x10
    alert_rule_test:
      - {alertname: TacetCannotStore, eval_time: 10m}
      - alertname: TacetCannotStore
        eval_time: 21m
        exp_alerts:
          - exp_labels: {job: tacet, http_code: "503", ntfy_code: "50390", severity: critical}
            exp_annotations:
              summary: Messages are being refused. Check the disk or the database (50390), or raise cache-size-limit (50790).

  - name: a backup that is not renewed alerts after two days
    interval: 5m
    input_series:
      - series: tacet_backup_timestamp_seconds{job="tacet"}
        values: 1x620
    alert_rule_test:
      - {alertname: TacetBackupIsOld, eval_time: 47h}
      - alertname: TacetBackupIsOld
        eval_time: 50h
        exp_alerts:
          - exp_labels: {job: tacet, severity: warning}
            exp_annotations:
              summary: There is no backup from the last two days. Run tacet doctor.
