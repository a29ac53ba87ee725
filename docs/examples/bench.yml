# Copy to .github/workflows/bench.yml, and add OPENROUTER_API_KEY to the repository's secrets.
# OWNER/assay is a placeholder: name the repository that holds your copy of assay, and pin a commit.
name: Benchmark

on:
  workflow_dispatch:
    inputs:
      models:
        description: The models, separated by spaces
        default: anthropic/claude-sonnet-5.5
      max-cost:
        description: The most that each of the four shards may spend, in US dollars
        default: "2"

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
        with:
          repository: OWNER/assay
          persist-credentials: false

      - name: Build assay
        run: .ci/install && make -j"$(nproc)" CI= build/assay

      - name: Prepare the runner for the sandbox
        run: GITHUB_ACTION_PATH=$PWD SANDBOX=microvm .ci/action open

      - name: Run one shard
        run: |
          read -ra models <<<"$MODELS"
          build/assay bench run "${models[@]/#/--model=}" --shard "$SHARD" --jobs 2 \
            --max-cost "$MAX_COST" --out results
        env:
          OPENROUTER_API_KEY: ${{ secrets.OPENROUTER_API_KEY }}
          MODELS: ${{ inputs.models }}
          MAX_COST: ${{ inputs.max-cost }}
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}

      # A shard that stopped early has still paid for its results.
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: results
          overwrite: true

  report:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with:
          repository: OWNER/assay
          persist-credentials: false

      - name: Build assay
        run: .ci/install && make -j"$(nproc)" CI= build/assay

      - uses: actions/download-artifact@v6
        with:
          pattern: shard-*
          path: shards

      - name: Merge the shards
        run: build/assay bench report shards --format markdown --out report >>"$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v6
        with:
          name: report
          path: report
          overwrite: true
