{{- if .Values.prometheusRule.enabled }}
{{- $job := include "memorywatch.fullname" . }}
{{- $extra := .Values.prometheusRule.alertLabels }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "memorywatch.metadata" (list . .Values.prometheusRule.labels) | nindent 2 }}
spec:
  groups:
    - name: memorywatch
      rules:
        # The watch label is dropped, so that watches that overlap raise one alert. The look back bridges a restart.
        - alert: MemoryWatchFinding
          expr: >-
            max by (cluster, namespace, workload, container, type, cause, resource, severity)
            (max_over_time(memorywatch_finding{job="{{ $job }}", severity=~"warning|critical"}[5m]))
          {{- with $extra }}
          labels:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          annotations:
            summary: {{ `{{ $labels.type }} in {{ $labels.namespace }}/{{ $labels.workload }}` | quote }}
            description: {{ `For the evidence and the remedy, run: kubectl describe mw -n {{ $labels.namespace }}` | quote }}
        - alert: MemoryWatchNotReady
          expr: max by (cluster, namespace, watch) (memorywatch_watch_ready{job="{{ $job }}"}) == 0
          for: 15m
          labels:
            {{- merge (dict) $extra (dict "severity" "warning") | toYaml | nindent 12 }}
          annotations:
            summary: {{ `MemoryWatch {{ $labels.namespace }}/{{ $labels.watch }} cannot analyze` | quote }}
            description: {{ `For the reason, run: kubectl describe mw {{ $labels.watch }} -n {{ $labels.namespace }}` | quote }}
        - alert: MemoryWatchAbsent
          expr: absent(memorywatch_build_info{job="{{ $job }}", namespace="{{ .Release.Namespace }}"})
          for: 15m
          labels:
            {{- merge (dict) $extra (dict "severity" "warning") | toYaml | nindent 12 }}
          annotations:
            summary: The MemoryWatch operator is not running, or is not scraped
            description: "Run: kubectl get pods -n {{ .Release.Namespace }}"
{{- end }}
