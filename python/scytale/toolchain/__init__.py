"""Runs the compiler's tools, and passes on what they say."""
