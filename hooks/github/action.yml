name: receipt-checker
description: Judge agent-made artifacts against the tasks on the base branch, and require their receipts.

inputs:
  base:
    description: The branch that tasks are trusted from, such as origin/main. By default, the one that the event names.
    default: ""
  shard:
    description: The part of the audit to run, as I/N.
    default: 1/1
  sarif:
    description: A file to write a SARIF report to.
    default: ""
  packages:
    description: Python packages that command checks need, such as pytest.
    default: ""

runs:
  using: composite
  steps:
    # From the action's own checkout, so the ref after @ is the version, and the change has no say in it.
    - name: Install receipt-checker
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PACKAGES: ${{ inputs.packages }}
      run: |
        python3 -m venv receipt-checker
        read -r -a wanted <<< "$PACKAGES"
        receipt-checker/bin/pip install --quiet "$(cd "$GITHUB_ACTION_PATH/../.." && pwd)[sql,xlsx,i18n]" "${wanted[@]}"
    - name: Check
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        SHARD: ${{ inputs.shard }}
        SARIF: ${{ inputs.sarif }}
      run: |
        options=(--commit HEAD --fetch --shard "$SHARD" --format github --report "markdown=$GITHUB_STEP_SUMMARY")
        if [ -n "$BASE" ]; then options+=(--base "$BASE"); fi
        if [ -n "$SARIF" ]; then options+=(--report "sarif=$SARIF"); fi
        PATH="$RUNNER_TEMP/receipt-checker/bin:$PATH" receipt-checker check "${options[@]}"
