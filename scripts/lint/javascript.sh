#!/bin/sh
# ESLint on all JavaScript, Oxlint on TypeScript and tsc on both, in a copy so that the checkout
# stays clean.
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R scripts/lint/javascript/. targets starter benchmarks "$work"
cp -R src "$work"

python -m stackmeter.tools exec node,bun -- sh -euc '
    cd "$1"
    for lock in package-lock.json targets/*/package-lock.json; do
        (cd "$(dirname "$lock")" && npm ci --prefer-offline --ignore-scripts --no-audit --no-fund --loglevel=error)
    done
    node_modules/.bin/eslint --max-warnings=0 src targets starter benchmarks
    node_modules/.bin/tsc
    (cd targets/hono && bun install --frozen-lockfile --ignore-scripts --silent)
    node_modules/.bin/oxlint --deny-warnings --deny=suspicious targets/hono/*.ts targets/hono/*.tsx
    node_modules/.bin/tsc --project targets/hono
' lint "$work"
