"""Empty rules that let Bazel's built-in BUILD files load offline."""

def cc_library(**_attributes):
    pass
