# A process that only Prometheus knows. The watch must be in a trusted namespace: by default the operator's own.
apiVersion: memorywatch.io/v1alpha1
kind: MemoryWatch
metadata:
  name: apiserver
  namespace: memorywatch
spec:
  scrapeJob: apiserver
