# One controller, by name.
apiVersion: memorywatch.io/v1alpha1
kind: MemoryWatch
metadata:
  name: recommender
  namespace: kube-system
spec:
  targetRef:
    kind: Deployment
    name: vpa-recommender
  containers: [recommender]
