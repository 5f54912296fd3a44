"""`./dev bench`: times Scytale beside its peers. docs/benchmarks.md has the method."""
