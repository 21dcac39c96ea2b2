name: RepoBrain review
description: Comment on a pull request with what it breaks, what it may undo, and whom to ask.
branding:
  icon: git-pull-request
  color: purple

inputs:
  pull-request:
    description: The pull request's number. With none, the action only refreshes the cached graph.
    default: ${{ github.event.pull_request.number }}
  token:
    description: Reads pull requests and issues, and writes the comment.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - uses: actions/cache@v5
      with:
        path: ${{ runner.temp }}/repobrain-home
        key: repobrain-${{ runner.os }}-${{ github.run_id }}
        restore-keys: repobrain-${{ runner.os }}-

    # -I keeps the checkout off Python's path, so that none of its code can run.
    - name: Install RepoBrain
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/repobrain"
        "$RUNNER_TEMP/repobrain/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"

    - name: Review
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ inputs.pull-request }}
      run: |
        export REPOBRAIN_HOME="$RUNNER_TEMP/repobrain-home" REPOBRAIN_EMBEDDINGS=off
        repobrain="$RUNNER_TEMP/repobrain/bin/repobrain"
        # The cache is saved after this step, and must not hold a running database.
        trap '"$repobrain" engine stop' EXIT
        # The output quotes the repository, which must not be read as workflow commands.
        pause="$(head -c 16 /dev/urandom | od -An -tx1 | tr -d ' \n')"
        echo "::stop-commands::$pause"
        "$repobrain" ingest .
        if [ -n "$PULL_REQUEST" ]; then
          "$repobrain" review "$PULL_REQUEST" --post
        fi
        echo "::$pause::"
