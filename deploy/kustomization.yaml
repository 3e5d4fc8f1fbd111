# Set the image and Prometheus's address below, then: kubectl apply -k deploy
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - crd.yaml
  - operator.yaml
images:
  - name: localhost/memorywatch
    newName: localhost/memorywatch
    newTag: dev
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: memorywatch, namespace: memorywatch}
      spec:
        template:
          spec:
            containers:
              - name: operator
                env:
                  - name: MEMORYWATCH_PROMETHEUS_URL
                    value: http://prometheus-operated.monitoring:9090
