# Copy to .github/workflows/review.yml, and add OPENROUTER_API_KEY to the repository's secrets.
# OWNER/assay is a placeholder: name the repository that holds your copy of assay, and pin a commit.
name: Review

on: pull_request

permissions:
  contents: read
  pull-requests: write

# Pushes take turns, so that each review can build on the one before it.
concurrency:
  group: assay-${{ github.event.pull_request.number }}

jobs:
  assay:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false

      # Set up your project's toolchain here, if the runner lacks it.

      - uses: OWNER/assay@main
        with:
          api-key: ${{ secrets.OPENROUTER_API_KEY }}
          max-cost: "0.50"
          arguments: |
            --deadline=1200
