# For a webhook contact point of Grafana. Its own "message" lists every label and
# link, which is too much for a phone, so that is used only when there are no alerts
# to summarise, as with legacy alerting.
title: |
  {{- $state := or .status .state "" }}
  {{- if eq $state "resolved" "ok" }}✅ Resolved
  {{- else if eq $state "firing" "alerting" }}🔥 Firing
  {{- else if eq $state "no_data" }}❔ No data
  {{- else }}🔔 Grafana{{ end }}
  {{- with or (or .commonLabels dict).alertname .ruleName .title }}{{ printf ": %.120s" . }}{{ end }}
  {{- with .alerts }}{{ if gt (len .) 1 }} ×{{ len . }}{{ end }}{{ end }}
message: |
  {{- $alerts := or .alerts list }}
  {{- $link := or .ruleUrl .externalURL }}
  {{- range $i, $alert := $alerts }}
    {{- if eq $i 5 }}{{ break }}{{ end }}
    {{- $labels := or .labels dict }}
    {{- $notes := or .annotations dict }}
    {{- if eq $i 0 }}{{ $link = or .panelURL .dashboardURL .generatorURL $link }}{{ end }}
    {{- if gt (len $alerts) 1 }}{{ if eq .status "resolved" }}✅ {{ else }}🔥 {{ end }}{{ end }}
    {{- with $labels.instance }}{{ printf "%.40s: " . }}{{ end }}
    {{- printf "%.120s" (or $notes.summary $notes.description $labels.alertname "no summary") }}
    {{- $values := list }}
    {{- range $name, $value := .values }}
      {{- if eq (len $values) 3 }}{{ break }}{{ end }}
      {{- $values = append $values (printf "%s=%v" $name (round $value 2)) }}
    {{- end }}
    {{- with $values }}{{ printf " (%.60s)" (join ", " .) }}{{ end }}
    {{- "\n" }}
  {{- else }}
    {{- with .message }}{{ printf "%.800s\n" . }}{{ end }}
  {{- end }}
  {{- $more := add (max 0 (sub (len $alerts) 5)) .truncatedAlerts }}
  {{- if $more }}{{ printf "… and %d more\n" $more }}{{ end }}
  {{- with $link }}{{ printf "\n%.300s" . }}{{ end }}
priority: |
  {{- range or .alerts list }}
    {{- if and (ne (toString .status) "resolved") (eq (lower (toString (or .labels dict).severity)) "critical") }}urgent{{ break }}{{ end }}
  {{- end }}
# Every notification is about a whole group, so it replaces the one before.
sequence-id: '{{ with .groupKey }}{{ sha256sum (toString .) | trunc 24 }}{{ end }}'
