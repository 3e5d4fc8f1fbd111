# Every workload that has a label, judged over two weeks against the number of pods and Secrets.
apiVersion: memorywatch.io/v1alpha1
kind: MemoryWatch
metadata:
  name: controllers
  namespace: kube-system
spec:
  selector:
    matchLabels:
      app.kubernetes.io/component: controller
  window: 14d
  objects:
    - resource: pods
    - resource: secrets
