"""Walks the syntax tree."""
