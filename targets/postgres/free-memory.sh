#!/bin/sh
# A server that was killed leaves its lock file, and the shared memory that line 7 names.
set -eu

lock=$SCRATCH_DIR/data/postmaster.pid
if [ -s "$lock" ]; then
    awk 'NR == 7 { print $2 }' "$lock" | xargs -r ipcrm -m
fi
