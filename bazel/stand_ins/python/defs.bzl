"""Empty rules that let Bazel's built-in BUILD files load offline."""

def py_binary(**_attributes):
    pass

def py_test(**_attributes):
    pass
