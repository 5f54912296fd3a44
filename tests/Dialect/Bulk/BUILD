load("//bazel:lit.bzl", "lit_tests")

lit_tests()
