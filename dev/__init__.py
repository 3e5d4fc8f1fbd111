"""Real servers, recordings and scripts for the demo, the tests and the benchmarks. Not part of the product."""
