"""Prometheus, files and the Kubernetes API. All of them feed the same builder."""
