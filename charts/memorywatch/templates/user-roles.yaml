{{- if and .Values.rbac.create .Values.rbac.aggregate (or .Values.crds.install (not .Values.namespaces)) }}
{{- range $role := list "view" "edit" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "memorywatch.clusterName" $ }}:{{ $role }}
  labels:
    {{- include "memorywatch.labels" $ | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    {{- if eq $role "view" }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    {{- end }}
rules:
  - apiGroups: [memorywatch.io]
    resources: [memorywatches]
    verbs: {{ eq $role "view" | ternary "[get, list, watch]" "[create, update, patch, delete, deletecollection]" }}
{{- end }}
{{- end }}
