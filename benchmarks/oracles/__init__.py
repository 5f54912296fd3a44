"""Reference implementations, which benchmarks and tests check results against."""
