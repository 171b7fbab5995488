#!/bin/sh
# ESLint and tsc on all JavaScript, in a copy so that the checkout stays clean.
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R scripts/lint/javascript/. targets starter benchmarks "$work"

python -m stackmeter.tools exec node -- sh -euc '
    cd "$1"
    for lock in package-lock.json targets/*/package-lock.json; do
        (cd "$(dirname "$lock")" && npm ci --prefer-offline --ignore-scripts --no-audit --no-fund --loglevel=error)
    done
    node_modules/.bin/eslint --max-warnings=0 targets starter benchmarks
    node_modules/.bin/tsc
' lint "$work"
