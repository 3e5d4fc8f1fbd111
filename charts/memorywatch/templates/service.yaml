apiVersion: v1
kind: Service
metadata:
  {{- include "memorywatch.metadata" (list . dict) | nindent 2 }}
spec:
  selector:
    {{- include "memorywatch.selectorLabels" . | nindent 4 }}
  ports:
    - name: metrics
      port: {{ .Values.metrics.port }}
      targetPort: metrics
