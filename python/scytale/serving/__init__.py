"""`scytale serve`: programs behind HTTP, for many clients. docs/reference/serving.md explains it.

Its framework is an extra of the package, so only `listener` and the modules behind it import that.
"""
