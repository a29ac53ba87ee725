# Add to .gitlab-ci.yml, and set OPENROUTER_API_KEY as a masked CI/CD variable.
# ASSAY_REPOSITORY is a placeholder: name the repository that holds your copy of assay.
assay:
  image: debian:bookworm # or any Debian image that has your project's toolchain
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    ASSAY_REPOSITORY: https://example.com/OWNER/assay.git
    GIT_DEPTH: "0"
    XDG_CACHE_HOME: /var/cache/assay-ci
  cache:
    key: assay-packed-$CI_MERGE_REQUEST_IID
    paths: [.assay-ci]
    when: always
  before_script:
    - apt-get update && apt-get install -y git ca-certificates
    - git clone --depth 1 "$ASSAY_REPOSITORY" /opt/assay
    - (cd /opt/assay && .ci/install && make -j"$(nproc)" CI= build/assay)
    # GitLab caches nothing inside .git, where assay keeps its runs.
    - mkdir -p .assay-ci/store && rm -rf .git/assay && ln -s ../.assay-ci/store .git/assay
    - mkdir -p "$XDG_CACHE_HOME/assay"
    - >-
      test ! -e .assay-ci/cache.tar.zst || tar -xf .assay-ci/cache.tar.zst -C "$XDG_CACHE_HOME/assay"
      --warning=no-timestamp || rm -rf "$XDG_CACHE_HOME/assay"
  script:
    - >-
      /opt/assay/build/assay review --max-cost 0.50 --out assay-results/run
      --base "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --head "${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}"
  after_script:
    # A microVM's layer is a sparse file of 16 GiB, so the cache gets an archive of what was used in the last week.
    - >-
      (cd "$XDG_CACHE_HOME/assay" && find . -regex './\(kernel\|layers\|suites\)/[^/]*/[^/]*' -prune -mtime -7 |
      tar --posix --sparse --zstd -cf "$CI_PROJECT_DIR/.assay-ci/cache.tar.zst" -T -) || rm -f .assay-ci/cache.tar.zst
    - /opt/assay/build/assay show assay-results/run --format markdown >assay-results/review.md
    - /opt/assay/build/assay show assay-results/run --export assay-results/receipt.tar.gz
  allow_failure:
    exit_codes: [3] # an incomplete review warns; a confirmed bug fails the pipeline
  artifacts:
    when: always
    expose_as: assay review
    paths: [assay-results/review.md, assay-results/receipt.tar.gz]
