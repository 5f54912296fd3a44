"""The parts of Python's library that are written in Python, which the frontend compiles.

`model.intrinsics` says how this code meets the frontend. Its ops and its errors are charged to the
user's line. Here a `raise` fails as a built-in function does, and `raise Refusal` does not compile.
"""
