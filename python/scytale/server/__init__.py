"""Programs, and their evaluation."""
