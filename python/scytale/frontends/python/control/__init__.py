"""Loops, unrolled or kept, and what they go over."""
