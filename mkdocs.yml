site_name: Scytale
site_dir: dist/site
use_directory_urls: false
strict: true
theme:
  name: readthedocs
  highlightjs: false
hooks: [devtools/site_hook.py]
markdown_extensions: [pymdownx.superfences, tables, {toc: {permalink: true}}]
validation: {omitted_files: warn, anchors: warn, unrecognized_links: warn}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            show_root_heading: true
            show_if_no_docstring: true
            show_source: false
            show_signature_annotations: true
            merge_init_into_class: true
            inherited_members: true
            filters: ["!^_"]

nav:
  - index.md
  - Guide: [guide/tutorial.md, guide/tables.md, guide/client-server.md, guide/serving.md, guide/private-lookup.md, guide/models.md, guide/checks.md, guide/scaling.md]
  - Reference:
      - reference/python.md
      - reference/python-data.md
      - reference/python-numpy.md
      - reference/python-reals.md
      - reference/c.md
      - reference/cpp.md
      - reference/netlists.md
      - reference/mlir-input.md
      - reference/mlir-reals.md
      - reference/models.md
      - reference/types.md
      - reference/cli.md
      - reference/client-server.md
      - reference/serving.md
      - reference/javascript.md
      - reference/scaling.md
      - reference/python-api.md
      - reference/environment.md
      - reference/parameters.md
      - reference/security.md
      - reference/benchmarks.md
      - reference/benchmarks/results.md
      - Benchmarks of whole arrays: reference/benchmarks/workloads/results.md
      - Benchmarks of models: reference/benchmarks/models/results.md
      - Benchmark survey: reference/benchmarks/survey/results.md
      - reference/large-programs.md
      - reference/files.md
      - reference/program-file.md
  - Internals:
      - internals/architecture.md
      - internals/partial-evaluator.md
      - internals/mapper.md
      - internals/intrinsics.md
      - internals/whole-arrays.md
      - internals/netlists.md
      - internals/noise.md
      - internals/noise-terms.md
      - internals/runtime.md
      - internals/kernel.md
      - internals/development.md
      - Passes and dialects:
          - internals/ir/passes.md
          - internals/ir/secret.md
          - internals/ir/scytale.md
          - internals/ir/comb.md
          - internals/ir/netlist.md
          - internals/ir/lut.md
          - internals/ir/cggi.md
          - internals/ir/bulk.md
