#!/bin/sh
# mypy on the Python stacks, with their own Python and libraries. The project's ruff covers them.
# To lock a requirements.in again, run this in its folder:
#   python -m stackmeter.tools exec python -- uv pip compile requirements.in -o requirements.txt \
#     --generate-hashes --no-header --no-annotate
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Django's plug-in imports the settings, which read these. It connects to nothing.
export HOST= DB_HOST= DB_PORT= DB_NAME= DB_USER= DB_PASSWORD= DB_PUBLIC_KEY_FILE=
export PYTHONPATH="$PWD/targets/django" MYPYPATH="targets/django:targets/fastapi"

python -m stackmeter.tools exec python -- sh -euc '
    uv venv --quiet --no-project --system-site-packages "$1"
    for lock in targets/*/requirements.txt scripts/lint/python/requirements.txt; do
        uv pip install --quiet --no-config --python "$1" --no-deps --require-hashes -r "$lock"
    done
    "$1/bin/mypy" --config-file scripts/lint/python/mypy.ini --cache-dir "$1/mypy" \
        -p django_target -p fastapi_target
' lint "$work"
