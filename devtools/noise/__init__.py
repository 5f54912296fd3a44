"""`./dev noise`: holds the compiler's noise model to the kernel. See docs/security.md."""
