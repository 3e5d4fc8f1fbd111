# Every long-running workload in the namespace, but for the mesh's sidecars.
apiVersion: memorywatch.io/v1alpha1
kind: MemoryWatch
metadata:
  name: everything
  namespace: kube-system
spec:
  exclude:
    - container: istio-proxy
  mute:
    - type: RelistSpike
      workload: kube-state-metrics
      reason: Its limit was sized for these
      until: "2027-03-01T00:00:00Z"
