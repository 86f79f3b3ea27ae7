# Built by `./run docs`. The hook adds the README, the methods, the API, linked files and the report.
site_name: holdsup
strict: true
use_directory_urls: false # so that the site opens from a folder
hooks: [scripts/docs_site.py]

theme:
  name: material
  font: false # a web font would tell its host of every reader
  features: [content.code.copy, navigation.top, search.highlight]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            show_root_heading: true
            show_root_full_path: false
            show_if_no_docstring: true
            show_source: false
            show_signature_annotations: true
            merge_init_into_class: true
            filters: ["!^_"]

markdown_extensions: [pymdownx.superfences, {toc: {permalink: true}}]

validation:
  links: {anchors: warn, unrecognized_links: warn, absolute_links: warn}
  nav: {omitted_files: warn}
not_in_nav: /files/

nav:
  - Overview: index.md
  - The report: report/index.html
  - pipeline.md
  - verdicts.md
  - benchmarks.md
  - clusters.md
  - paper-scale.md
  - input-files.md
  - language-models.md
  - architecture.md
  - adding-a-study.md
  - changelog.md
  - credits.md
