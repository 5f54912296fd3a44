"""Empty rules that let Bazel's built-in BUILD files load offline."""

def bzl_library(**_attributes):
    pass
