# For a scrape job called tacet. A labelled counter appears only with its first
# event, which increase() misses; hence the "unless ... offset" halves.
groups:
  - name: tacet
    rules:
      - alert: TacetDown
        expr: up{job="tacet"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: tacet does not answer. See its log.

      - alert: TacetCannotStore
        expr: |
          increase(ntfy_http_requests_total{job="tacet", ntfy_code=~"50390|50790"}[15m]) > 0
          or (ntfy_http_requests_total{job="tacet", ntfy_code=~"50390|50790"}
            unless ntfy_http_requests_total{job="tacet"} offset 15m)
        labels: {severity: critical}
        annotations:
          summary: Messages are being refused. Check the disk or the database (50390), or raise cache-size-limit (50790).

      - alert: TacetDropsMatrixPushes
        expr: |
          increase(tacet_matrix_dropped_total{job="tacet", reason=~"foreign_origin|bad_token|forbidden|limit"}[15m]) > 0
          or (tacet_matrix_dropped_total{job="tacet", reason=~"foreign_origin|bad_token|forbidden|limit"}
            unless tacet_matrix_dropped_total{job="tacet"} offset 15m)
        labels: {severity: warning}
        annotations:
          summary: Matrix pushes are being dropped ({{ $labels.reason }}). Run tacet doctor.

      - alert: TacetLosesWakes
        expr: increase(tacet_wakes_total{job="tacet", class=~"config|bug|dropped"}[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: Wakes for {{ $labels.platform }} are refused or dropped ({{ $labels.class }}). Run tacet doctor.

      - alert: TacetHearsNoMarmotRelay
        expr: tacet_marmot_subscriptions{job="tacet"} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No Marmot relay is connected, so triggers are being lost. Run tacet doctor.

      - alert: TacetHasNoSubscribers
        expr: ntfy_subscribers_total{job="tacet"} == 0 and max_over_time(ntfy_subscribers_total{job="tacet"}[1d]) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Every phone has gone. Check the VPN, the proxy and the certificate.

      - alert: TacetCertificateExpires
        expr: tacet_certificate_expiry_timestamp_seconds{job="tacet"} - time() < 7 * 86400
        for: 1h
        labels: {severity: critical}
        annotations:
          summary: The server's certificate is missing, or expires within a week.

      - alert: TacetBackupIsOld
        expr: time() - tacet_backup_timestamp_seconds{job="tacet"} > 2 * 86400
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: There is no backup from the last two days. Run tacet doctor.

      - alert: TacetCommitsSlowly
        expr: histogram_quantile(0.99, rate(tacet_publish_duration_seconds_bucket{job="tacet"}[10m])) > 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Storing a message takes over a second. The disk is slow or busy.

      - alert: TacetRunsOutOfDescriptors
        expr: process_open_fds{job="tacet"} / process_max_fds{job="tacet"} > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: New phones will soon be refused. Raise the limit on open files.
