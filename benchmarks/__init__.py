"""The benchmark programs, what each should compute, and the harness that times them."""
