"""Histories from Prometheus, or any store with its query API."""
