"""`./dev bench`: times Scytale beside its peers. docs/reference/benchmarks.md has the method."""
