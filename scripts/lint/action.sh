#!/bin/sh
# actionlint, with ShellCheck, on action.yml and on the manual's workflow.
# To lock newer versions of the two instead: sh scripts/lint/action.sh --lock
set -eu

exec python scripts/lint/action/lint.py "$@"
