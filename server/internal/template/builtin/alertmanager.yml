# For a webhook_config of Prometheus Alertmanager. A lock screen shows the title
# and a line or two, so the state and the name come first, and the link last.
title: |
  {{- $common := or .commonLabels dict }}
  {{- if eq .status "resolved" }}✅ Resolved{{ else }}🔥 Firing{{ end }}:
  {{- printf " %.120s" (or $common.alertname .receiver "alerts") }}
  {{- with $common.severity }}{{ printf " (%.20s)" . }}{{ end }}
  {{- with .alerts }}{{ if gt (len .) 1 }} ×{{ len . }}{{ end }}{{ end }}
message: |
  {{- $alerts := or .alerts list }}
  {{- range $i, $alert := $alerts }}
    {{- if eq $i 5 }}{{ break }}{{ end }}
    {{- $labels := or .labels dict }}
    {{- $notes := or .annotations dict }}
    {{- if gt (len $alerts) 1 }}{{ if eq .status "resolved" }}✅ {{ else }}🔥 {{ end }}{{ end }}
    {{- with or $labels.instance $labels.pod $labels.job }}{{ printf "%.40s: " . }}{{ end }}
    {{- printf "%.140s\n" (or $notes.summary $notes.description $notes.message $labels.alertname "no summary") }}
    {{- if and (eq (len $alerts) 1) $notes.summary $notes.description }}{{ printf "%.600s\n" $notes.description }}{{ end }}
  {{- end }}
  {{- $more := add (max 0 (sub (len $alerts) 5)) .truncatedAlerts }}
  {{- if $more }}{{ printf "… and %d more\n" $more }}{{ end }}
  {{- with .externalURL }}{{ printf "\n%.200s" . }}{{ end }}
priority: |
  {{- range or .alerts list }}
    {{- if and (ne (toString .status) "resolved") (eq (lower (toString (or .labels dict).severity)) "critical") }}urgent{{ break }}{{ end }}
  {{- end }}
# Every notification is about a whole group, so it replaces the one before.
sequence-id: '{{ with .groupKey }}{{ sha256sum (toString .) | trunc 24 }}{{ end }}'
