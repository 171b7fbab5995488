#!/bin/sh
# Give this start its own copy of the data, and its one account the generated password.
set -eu

data=$SCRATCH_DIR/data
cp -R data "$data"
chmod 700 "$data"
sh unprivileged.sh "$data" postgres --single -D "$data" -c exit_on_error=on postgres > /dev/null <<SQL
ALTER ROLE $AUTH_USER PASSWORD '$AUTH_PASSWORD'
SQL
