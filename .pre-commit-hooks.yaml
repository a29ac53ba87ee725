# For https://pre-commit.com. It runs the assay that is on PATH; docs/hook.md shows how to use it.
- id: assay
  name: assay
  description: Stops a push that holds a bug which a test confirms.
  entry: >-
    sh -c 'command -v assay >/dev/null && exec assay hook run "$@";
    echo "assay: not found, so this push is not reviewed"' assay
  language: system
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  verbose: true
