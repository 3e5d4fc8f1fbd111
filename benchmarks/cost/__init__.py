"""What the operator costs. docs/cost.md has the method and the figures."""
