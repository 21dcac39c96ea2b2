# Copy to .github/workflows/repobrain.yml, and name the repository that you take RepoBrain from.
name: RepoBrain

on:
  pull_request:
  # A pull request can read the default branch's cache, so this keeps the graph warm.
  push:
    branches: [main]

permissions:
  contents: read
  issues: read
  pull-requests: write

concurrency:
  group: repobrain-${{ github.ref }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      # The base, with all its history. The pull request's code is only ever read from git.
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.base.sha || github.sha }}
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/repobrain@main
