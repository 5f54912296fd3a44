"""Turns stages on real numbers into layers on integers."""
