#!/bin/sh
# Apache will not serve as root, and the user it changes to may be unable to reach the cache.
# So all that its workers read is copied to the scratch folder, whoever runs it.
set -eu

cp -R app "$SCRATCH_DIR/app"
cp -RL packages/usr/share/php "$SCRATCH_DIR/libraries"
cp "$DATA_DIR/page.html" "$SCRATCH_DIR/page.html"
cp "$LARGE_FILE" "$SCRATCH_DIR/large-file.txt"

# OPcache leaves a script uncached until it is two seconds old.
find "$SCRATCH_DIR" -name '*.php' -exec touch -t 202001010000 {} +

if [ "$(id -u)" = 0 ]; then
    chown -R nobody "$SCRATCH_DIR"
fi
