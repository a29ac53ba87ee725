name: assay
description: Reviews a pull request, and reports only the bugs that a test confirms.

inputs:
  api-key:
    description: The key of the model's API. Without one, as on a fork's pull request, only the suite is compared.
  model:
    description: The model, if not assay's default.
  base-url:
    description: The model's API, if not OpenRouter's.
  dialect:
    description: How to speak to that API, if its host does not say.
  key-header:
    description: The header in which a gateway takes the key.
  price:
    description: Dollars per million tokens, as IN,OUT, for a model whose price is not known.
  max-cost:
    description: The most that one review may spend, in US dollars, if not assay's default.
  sandbox:
    description: Where commands run, one of microvm, bwrap, podman and docker. The last two need an image.
    default: microvm
  image:
    description: An image that Podman or Docker already has, or the path of an OCI archive. It is never pulled.
  arguments:
    description: More arguments for `assay review`, one on each line, unquoted.
  post:
    description: Whether to publish the review on the pull request.
    default: "true"
  fail-on-incomplete:
    description: Whether an incomplete review fails the job.
    default: "false"
  github-token:
    description: The token that publishes the review. No other step gets it.
    default: ${{ github.token }}

outputs:
  outcome:
    description: One of clean, blocked and incomplete.
    value: ${{ steps.review.outputs.outcome }}
  report:
    description: The path of the JSON report, if there is one.
    value: ${{ steps.review.outputs.report }}
  sarif:
    description: The path of the SARIF report, if the review is complete.
    value: ${{ steps.review.outputs.sarif }}

# The logic is in .ci/action. Only the last step fails the job: a fault in any other makes the review incomplete,
# or leaves a warning.
runs:
  using: composite
  steps:
    - name: Look at the event
      id: plan
      shell: bash
      run: '"$GITHUB_ACTION_PATH/.ci/action" plan'
      env:
        HEAD_REPOSITORY: ${{ github.event.pull_request.head.repo.full_name }}
        NUMBER: ${{ github.event.pull_request.number }}
        JOB_INDEX: ${{ strategy.job-index }}

    - name: Build assay
      id: build
      continue-on-error: true
      shell: bash
      run: '"$GITHUB_ACTION_PATH/.ci/action" build'

    - name: Prepare the runner for the sandbox
      id: open
      continue-on-error: true
      shell: bash
      run: '"$GITHUB_ACTION_PATH/.ci/action" open'
      env:
        SANDBOX: ${{ inputs.sandbox }}

    - name: Restore the kernel and the dependencies
      if: steps.plan.outputs.trusted == 'true'
      continue-on-error: true
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/assay/layers.tar.zst
        key: ${{ steps.plan.outputs.packed }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ steps.plan.outputs.packed }}-

    - name: Unpack the kernel and the dependencies
      if: steps.plan.outputs.trusted == 'true'
      continue-on-error: true
      shell: bash
      run: '"$GITHUB_ACTION_PATH/.ci/action" unpack'

    - name: Restore earlier reviews
      if: steps.plan.outputs.trusted == 'true'
      continue-on-error: true
      uses: actions/cache/restore@v5
      with:
        path: .git/assay
        key: ${{ steps.plan.outputs.scope }}-runs-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ steps.plan.outputs.scope }}-runs-

    - name: Review
      id: review
      continue-on-error: true
      shell: bash
      run: '"$GITHUB_ACTION_PATH/.ci/action" review'
      env:
        API_KEY: ${{ inputs.api-key }}
        MODEL: ${{ inputs.model }}
        BASE_URL: ${{ inputs.base-url }}
        DIALECT: ${{ inputs.dialect }}
        KEY_HEADER: ${{ inputs.key-header }}
        PRICE: ${{ inputs.price }}
        MAX_COST: ${{ inputs.max-cost }}
        SANDBOX: ${{ inputs.sandbox }}
        IMAGE: ${{ inputs.image }}
        ARGUMENTS: ${{ inputs.arguments }}
        TRUSTED: ${{ steps.plan.outputs.trusted }}
        BASE_SHA: ${{ github.event.pull_request.base.sha }}
        HEAD_SHA: ${{ github.event.pull_request.head.sha }}

    - name: Post
      if: steps.plan.outputs.trusted == 'true' && steps.review.outputs.report != '' && inputs.post == 'true'
      continue-on-error: true
      shell: bash
      run: '"$GITHUB_ACTION_PATH/.ci/action" post'
      env:
        GITHUB_TOKEN: ${{ inputs.github-token }}

    - name: Keep the receipt
      if: steps.review.outputs.receipt != ''
      continue-on-error: true
      uses: actions/upload-artifact@v6
      with:
        name: assay-receipt-${{ github.job }}-${{ github.run_attempt }}
        path: ${{ steps.review.outputs.receipt }}

    - name: Save this review
      if: steps.plan.outputs.trusted == 'true' && steps.review.outputs.report != ''
      continue-on-error: true
      uses: actions/cache/save@v5
      with:
        path: .git/assay
        key: ${{ steps.plan.outputs.scope }}-runs-${{ github.run_id }}-${{ github.run_attempt }}

    - name: Pack the kernel and the dependencies
      id: pack
      if: steps.plan.outputs.trusted == 'true'
      continue-on-error: true
      shell: bash
      run: '"$GITHUB_ACTION_PATH/.ci/action" pack'

    # A key can be written only once. Each run has its own, so that it can replace a damaged archive.
    - name: Save the kernel and the dependencies
      if: steps.pack.outputs.archive != ''
      continue-on-error: true
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/assay/layers.tar.zst
        key: ${{ steps.plan.outputs.packed }}-${{ github.run_id }}-${{ github.run_attempt }}

    - name: Conclude
      shell: bash
      run: '"$GITHUB_ACTION_PATH/.ci/action" conclude'
      env:
        OUTCOME: ${{ steps.review.outputs.outcome }}
        FAIL_ON_INCOMPLETE: ${{ inputs.fail-on-incomplete }}
