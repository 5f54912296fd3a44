"""Types, and the values that the interpreter computes with."""
