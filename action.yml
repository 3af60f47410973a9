name: Check game rules
description: Checks charon rule files, with an annotation at each mistake, and runs their rule tests.
inputs:
  path:
    description: The file or folder to check.
    default: .
  strict:
    description: Whether warnings fail too.
    default: "false"
  tests:
    description: Whether to run rule tests. Finding none is then a failure.
    default: "false"
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.12"
        update-environment: false
    - shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        RULES: ${{ inputs.path }}
        STRICT: ${{ inputs.strict }}
        TESTS: ${{ inputs.tests }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/charon"
        PATH="$RUNNER_TEMP/charon/bin:$RUNNER_TEMP/charon/Scripts:$PATH"
        pip install --quiet "${GITHUB_ACTION_PATH}[xlsx]"
        flags=(--format github)
        if [ "$STRICT" = true ]; then flags+=(--strict); fi
        charon check "${flags[@]}" -- "$RULES"
        if [ "$TESTS" = true ]; then charon test -- "$RULES"; fi
