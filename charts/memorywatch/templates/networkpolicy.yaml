{{- if .Values.networkPolicy.enabled }}
{{- $url := urlParse (include "memorywatch.prometheusUrl" .) }}
{{- $port := regexFind ":[0-9]+$" $url.host | trimPrefix ":" | default (eq $url.scheme "https" | ternary "443" "80") }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "memorywatch.metadata" (list . dict) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "memorywatch.selectorLabels" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports:
        - port: metrics
      {{- with .Values.networkPolicy.metricsFrom }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
  egress:
    {{- with .Values.networkPolicy.egress }}
    {{- toYaml . | nindent 4 }}
    {{- else }}
    - ports:
        - {port: 53, protocol: UDP}
        {{- /* A policy sees the pod's port, which behind a Service on port 80 is usually 9090. */}}
        {{- range list "53" "443" "6443" "9090" $port | uniq }}
        - {port: {{ . }}, protocol: TCP}
        {{- end }}
    {{- end }}
{{- end }}
