"""`make e2e`: the image and the chart on a cluster with a real kubelet. See docs/development.md."""
