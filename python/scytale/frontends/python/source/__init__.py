"""The user's function: its syntax tree, its annotations, and what it reads from outside."""
