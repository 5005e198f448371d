site_name: rademacher
theme:
  name: readthedocs
  highlightjs: false
hooks: [docs/site_hook.py]
exclude_docs: |
  site_hook.py
  make_guarantees.py
  __pycache__/
extra_css: [site.css]
markdown_extensions: [pymdownx.highlight, pymdownx.superfences]
validation:
  anchors: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            filters: ["!^_"]
            show_root_heading: true
            show_source: false
            show_if_no_docstring: true
            separate_signature: true
            docstring_options: {warnings: false}
nav:
  - index.md
  - The best of many: [compare.md, metrics.md, gates.md, suites.md, backtests.md, logs.md]
  - Searching: [search.md, race.md, holdout.md, plan.md]
  - One model: [certify.md, probe.md, audit.md, group_rates.md, threshold.md]
  - Theory: [tutorial.md, theory.md, classes.md]
  - Look up: [input.md, guarantees.md, reports.md, reference.md, changelog.md]
  - Evidence:
      - estimates.md
      - coverage.md
      - Studies: [studies/tables.md, studies/gates.md, studies/searching.md, studies/one_model.md]
      - speed.md
      - Proofs:
          - proofs/audit.md
          - proofs/certificates.md
          - proofs/classes.md
          - proofs/gaffke.md
          - proofs/gates.md
          - proofs/group_rates.md
          - proofs/holdout.md
          - proofs/metrics.md
          - proofs/plans.md
          - proofs/race.md
          - proofs/search.md
          - proofs/tables.md
          - proofs/textbook.md
          - proofs/threshold.md
  - development.md
