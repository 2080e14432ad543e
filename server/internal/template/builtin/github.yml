# For a GitHub webhook with the content type application/json. The name of the event
# is only in a header, so the kind is told from the fields. The title says where and
# what; the message says who, and ends with the link.
title: |
  {{- $action := replace "_" " " (or .action "") }}
  {{- $thread := or .pull_request .issue .discussion }}
  {{- $number := "" }}{{ with $thread }}{{ $number = printf "#%.0f" .number }}{{ end }}
  {{- or (or .repository dict).full_name (or .organization dict).login "GitHub" }}:{{ " " }}
  {{- if .zen }}webhook connected
  {{- else if .comment }}comment{{ if ne $action "created" }} {{ $action }}{{ end }}{{ with $number }} on {{ . }}{{ end }}
  {{- else if .review }}PR {{ $number }} {{ replace "_" " " (lower .review.state) }}
  {{- else if .pull_request }}PR {{ $number }} {{ if and (eq $action "closed") .pull_request.merged }}merged{{ else }}{{ $action }}{{ end }}
  {{- else if .issue }}issue {{ $number }} {{ $action }}
  {{- else if .discussion }}discussion {{ $number }} {{ $action }}
  {{- else if .release }}release {{ printf "%.100s" .release.tag_name }} {{ $action }}
  {{- else if .workflow_run }}
    {{- with .workflow_run }}
      {{- if eq .conclusion "success" }}✅ {{ else if eq .conclusion "failure" "timed_out" }}❌ {{ end }}
      {{- printf "%.100s" (or .name "workflow") }} {{ replace "_" " " (or .conclusion .status) }}
    {{- end }}
  {{- else if .pusher }}
    {{- $ref := .ref | trimPrefix "refs/heads/" | trimPrefix "refs/tags/" | printf "%.100s" }}
    {{- if .deleted }}{{ $ref }} deleted
    {{- else if .commits }}{{ len .commits }} {{ plural "commit" "commits" (len .commits) }} {{ if .forced }}force-{{ end }}pushed to {{ $ref }}
    {{- else }}{{ $ref }} pushed{{ end }}
  {{- else if .ref_type }}{{ .ref_type }} {{ printf "%.100s" .ref }} {{ if hasKey . "master_branch" }}created{{ else }}deleted{{ end }}
  {{- else if .forkee }}forked
  {{- else if or .starred_at (eq $action "started") }}⭐ new star
  {{- else if hasKey . "starred_at" }}star removed
  {{- else }}{{ or $action "new activity" }}{{ end }}
message: |
  {{- $thread := or .pull_request .issue .discussion }}
  {{- $subject := or .comment .review $thread .release .workflow_run .forkee .repository dict }}
  {{- with or (or $thread dict).title (or .release dict).name (or .workflow_run dict).display_title .zen }}
    {{- printf "%.200s\n" . }}
  {{- end }}
  {{- range $i, $commit := .commits }}
    {{- if eq $i 5 }}{{ printf "… and %d more\n" (sub (len $.commits) 5) }}{{ break }}{{ end }}
    {{- printf "• %.100s\n" (splitn "\n" 2 .message)._0 }}
  {{- end }}
  {{- $text := "" }}
  {{- if eq .action "opened" "created" "submitted" "published" }}{{ $text = trim (or $subject.body "") }}{{ end }}
  {{- $sender := or (or .sender dict).login "someone" }}
  {{- if $text }}
    {{- $start := printf "%.500s" $text }}
    {{- $sender }}: {{ replace "\r" "" $start }}{{ if ne $start $text }}…{{ end }}
  {{- else }}by {{ $sender }}{{ with .workflow_run }} on {{ printf "%.100s" (or .head_branch "a commit") }}{{ end }}{{ end }}
  {{- with or .compare $subject.html_url }}{{ printf "\n\n%.300s" . }}{{ end }}
