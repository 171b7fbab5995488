#!/bin/sh
# gofmt, go vet and Staticcheck. They share Go's build cache with the target's own build.
set -eu

linters=$(python scripts/lint/linters/fetch.py staticcheck)
export PATH="$linters:$PATH"

python -m stackmeter.tools exec go -- sh -euc '
    cd targets/go
    gofmt -d .
    go vet .
    STATICCHECK_CACHE="$GOCACHE/staticcheck" staticcheck .
'
