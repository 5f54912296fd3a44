"""`./dev noise`: holds the compiler's noise model to the kernel. See docs/reference/security.md."""
