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
