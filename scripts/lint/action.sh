#!/bin/sh
# actionlint, with ShellCheck, on action.yml and on the manual's workflow.
set -eu

linters=$(python scripts/lint/linters/fetch.py actionlint shellcheck)
PATH="$linters:$PATH" exec python scripts/lint/action/lint.py
