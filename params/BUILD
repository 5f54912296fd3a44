filegroup(
    name = "params",
    srcs = glob(["*.json"]),
    visibility = ["//visibility:public"],
)

exports_files(glob(["*.json"]))

# One `{"name", R"json(...)json"},` for each file.
genrule(
    name = "embed",
    srcs = [":params"],
    outs = ["ShippedSets.inc"],
    cmd = """for file in $(SRCS); do
      printf '{"%s", R"json(%s)json"},\\n' "$$(basename $$file .json)" "$$(cat $$file)"
    done > $@""",
    visibility = ["//lib/Parameters:__pkg__"],
)
