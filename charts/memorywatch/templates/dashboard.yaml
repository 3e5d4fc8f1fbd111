{{- if .Values.dashboard.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "memorywatch.metadata" (list . .Values.dashboard.labels) | nindent 2 }}
data:
  memorywatch.json: {{ .Files.Get "files/dashboard.yaml" | fromYaml | toJson | quote }}
{{- end }}
