"""Errors and files: what every other layer uses."""
