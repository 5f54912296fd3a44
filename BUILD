# The root package. See docs/internals/development.md for the layout.
