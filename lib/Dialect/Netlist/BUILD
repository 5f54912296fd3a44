load("//bazel:tablegen.bzl", "dialect_library")

dialect_library(name = "Netlist")
