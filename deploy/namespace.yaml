apiVersion: v1
kind: Namespace
metadata:
  name: memorywatch
  labels:
    pod-security.kubernetes.io/enforce: restricted
