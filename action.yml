name: yamlcheck
description: Check hipBLASLt and hipSPARSELt library logic, and annotate the pull request.
inputs:
  paths:
    description: Files and folders to check, one to a line.
    required: true
  args:
    description: More flags, such as `--changed-since origin/develop`. They are split at white space.
    default: ""
  diff-since:
    description: A git revision. The job summary then tells which kernels and sizes have changed since. Empty for none.
    default: ""
  new-since:
    description: A git revision. Only the findings that are new since then are reported. It stands in for diff-since too.
    default: ""
  sarif:
    description: Where to write a SARIF report. Empty for none.
    default: ""
  generate:
    description: With `true`, each kernel is also generated and assembled. Under new-since, only the new kernels are.
    default: "false"
  assembler:
    description: The clang for generate. If it is empty and the runner has no ROCm, apt installs clang-19 and lld-19.
    default: ""
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install yamlcheck
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # -I keeps the checked repository off the module path.
      run: '"$PYTHON" -I -m pip install --quiet "$GITHUB_ACTION_PATH"'
    - name: Install an assembler
      if: inputs.generate == 'true' && inputs.assembler == ''
      shell: bash
      run: '[ -d /opt/rocm ] || { sudo apt-get update -q && sudo apt-get install -qy clang-19 lld-19; }'
    - uses: actions/cache@v5
      with:
        path: ${{ runner.temp }}/yamlcheck-cache
        key: yamlcheck-${{ runner.os }}-${{ github.sha }}
        restore-keys: yamlcheck-${{ runner.os }}-
    - name: Summarise the change
      if: inputs.diff-since != '' || inputs.new-since != ''
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        PATHS: ${{ inputs.paths }}
        SINCE: ${{ inputs.diff-since || inputs.new-since }}
      run: |
        paths=()
        while IFS= read -r path; do [ -z "$path" ] || paths+=("$path"); done <<< "$PATHS"
        "$PYTHON" -I -m yamlcheck diff --since="$SINCE" --format markdown -- "${paths[@]}" >> "$GITHUB_STEP_SUMMARY" ||
          echo "::warning::yamlcheck could not compare everything, so the job summary is incomplete. The log says why."
    - name: Check
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        YAMLCHECK_CACHE_DIR: ${{ runner.temp }}/yamlcheck-cache
        PATHS: ${{ inputs.paths }}
        ARGS: ${{ inputs.args }}
        NEW_SINCE: ${{ inputs.new-since }}
        GENERATE: ${{ inputs.generate }}
        ASSEMBLER: ${{ inputs.assembler }}
        SARIF: ${{ inputs.sarif }}
      run: |
        paths=()
        while IFS= read -r path; do [ -z "$path" ] || paths+=("$path"); done <<< "$PATHS"
        read -r -a args <<< "${ARGS//$'\n'/ }"
        [ -z "$NEW_SINCE" ] || args+=("--new-since=$NEW_SINCE")
        [ "$GENERATE" != true ] || args+=(--generate)
        [ -z "$ASSEMBLER" ] || args+=("--assembler=$ASSEMBLER")
        check() { "$PYTHON" -I -m yamlcheck check "${args[@]}" "$@" -- "${paths[@]}"; }
        status=0
        check --format github || status=$?
        # The cache makes the further formats cheap. They end with the same status.
        check --format markdown >> "$GITHUB_STEP_SUMMARY" || true
        [ -z "$SARIF" ] || check --format sarif --output "$SARIF" > /dev/null || true
        exit "$status"
