name: stackmeter gate
description: Measure a change against its base, and fail when it breaks a limit of a Taurus file.

inputs:
  file:
    description: The Taurus file, from the working directory.
    default: gate.yml
  working-directory:
    description: Where to run it, from the workspace.
    default: .
  artifact-name:
    description: The name of the report's artifact. Each gate of a workflow run needs its own.
    default: stackmeter-report
  python:
    description: The Python that stackmeter is installed with, 3.11 or later.
    default: python3

outputs:
  outcome:
    description: passed, failed or undecided; or error, if the run did not reach an outcome.
    value: ${{ steps.gate.outputs.outcome }}
  report:
    description: The run folder, with index.html and results.json. Empty if the run did not start.
    value: ${{ steps.gate.outputs.report }}

runs:
  using: composite
  steps:
  # Into a virtual environment beside this file, so that the job's own Python is left as it is.
  - name: Install stackmeter
    shell: bash
    env:
      PYTHON: ${{ inputs.python }}
    run: make --silent --directory "$GITHUB_ACTION_PATH" setup

  # hashFiles sees only the workspace. The Taurus file counts because it decides which tools are used.
  - name: Name the cache
    id: tools
    shell: bash
    working-directory: ${{ inputs.working-directory }}
    env:
      TAURUS_FILE: ${{ inputs.file }}
    run: '"$GITHUB_ACTION_PATH/.venv/bin/python" "$GITHUB_ACTION_PATH/scripts/action/cache_key.py"'

  - name: Restore the tools
    id: restore
    uses: actions/cache/restore@v5
    with:
      path: ${{ steps.tools.outputs.path }}
      key: ${{ steps.tools.outputs.key }}

  - name: Run the gate
    id: gate
    shell: bash
    working-directory: ${{ inputs.working-directory }}
    env:
      TAURUS_FILE: ${{ inputs.file }}
    run: '"$GITHUB_ACTION_PATH/.venv/bin/python" "$GITHUB_ACTION_PATH/scripts/action/gate.py"'

  # A key is saved only once, so not after an error, which may have come before the tools did.
  # What a pull request saves serves it alone. The default branch's cache serves every one.
  - name: Save the tools
    if: steps.restore.outputs.cache-hit != 'true' && steps.gate.outputs.outcome != 'error'
    uses: actions/cache/save@v5
    with:
      path: ${{ steps.tools.outputs.path }}
      key: ${{ steps.tools.outputs.key }}

  - name: Keep the report
    if: steps.gate.outputs.report != ''
    uses: actions/upload-artifact@v7
    with:
      name: ${{ inputs.artifact-name }}
      path: ${{ steps.gate.outputs.report }}

  - name: End with the gate's exit status
    shell: bash
    env:
      STATUS: ${{ steps.gate.outputs.status }}
    run: exit "$STATUS"
