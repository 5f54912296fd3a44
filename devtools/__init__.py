"""What `./dev` does. It runs on the host's Python, with the standard library alone."""
