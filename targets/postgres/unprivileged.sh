#!/bin/sh
# Run a command that refuses to run as root. Usage: unprivileged.sh DATA_FOLDER COMMAND...
set -eu

data=$1
shift
if [ "$(id -u)" != 0 ]; then
    exec "$@"
fi
# Its programs and time zones lie in root's cache, which no other user can reach. So it keeps
# root's access to files, and loses every other privilege.
chown -R nobody "$data"
exec setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups \
    --securebits=+no_setuid_fixup --inh-caps=+dac_override --ambient-caps=+dac_override "$@"
