"""Precision and recall on generated histories. docs/accuracy.md has the method and the figures."""
