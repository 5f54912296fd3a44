"""`@scytale.compile`: a Python function that compiles itself, and runs on encrypted data."""
