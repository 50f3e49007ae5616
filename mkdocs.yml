site_name: batchsig
site_description: Verify many digital signatures at once, and name the invalid ones

nav:
  - Overview: index.md
  - Using batchsig:
      - first-steps.md
      - python-api.md
      - data-frames.md
      - servers.md
      - files.md
      - protocols.md
      - schemes.md
      - pairings.md
  - How it works:
      - methods.md
      - security.md
      - performance.md
      - experiments.md
      - architecture.md
      - testing.md
  - glossary.md
  - reference.md

theme:
  name: readthedocs
  # The theme would otherwise load its highlighter from another site.
  highlightjs: false

validation:
  omitted_files: warn
  anchors: warn

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            # The source is parsed and never imported, so the C core need not be built.
            allow_inspection: false
            docstring_style: google
            # This reads the `#:` comments that document attributes.
            extensions: [griffe_sphinx]
            # Classes also have members for the other layers, so reference.md lists the public ones.
            members: false
            heading_level: 3
            merge_init_into_class: true
            show_bases: false
            show_if_no_docstring: true
            show_root_heading: true
            show_source: false
