# The root package. See docs/development.md for the layout.
