"""The operator: kopf wiring, scheduling, status, Events and its own metrics."""
