# The hooks use the tools of the active environment, so pyproject.toml alone sets their versions.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: python -m ruff check --fix --force-exclude
        language: unsupported
        types_or: [python, jupyter]
        require_serial: true
      - id: ruff-format
        name: ruff format
        entry: python -m ruff format --force-exclude
        language: unsupported
        types_or: [python, jupyter, markdown]
        require_serial: true
      - id: mypy
        name: mypy
        entry: python -m mypy
        language: unsupported
        types: [python]
        pass_filenames: false
minimum_pre_commit_version: "4.4.0"
