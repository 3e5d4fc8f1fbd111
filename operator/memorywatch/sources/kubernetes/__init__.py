"""Workloads, pods and MemoryWatches from the API server."""
