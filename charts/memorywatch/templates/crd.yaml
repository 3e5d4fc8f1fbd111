{{- /* Templated, because `helm upgrade` never touches a chart's crds/ folder. */ -}}
{{- if .Values.crds.install }}
{{- $crd := .Files.Get "files/crd.yaml" | fromYaml }}
{{- /* Deleting the CRD would delete every MemoryWatch. */ -}}
{{- $keep := dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Delete=false,Prune=false" }}
{{- $_ := set $crd.metadata "annotations" $keep }}
{{- $_ := set $crd.metadata "labels" (include "memorywatch.labels" . | fromYaml) }}
{{- toYaml $crd }}
{{- end }}
