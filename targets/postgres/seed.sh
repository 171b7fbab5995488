#!/bin/sh
# Make the seeded data folder that every run copies. No port is open while this runs.
set -eu

mkdir data
sh unprivileged.sh data initdb --pgdata=data --username=postgres --auth=reject --no-sync \
    --encoding=UTF8 --locale=C --locale-provider=builtin --builtin-locale=C.UTF-8 --wal-segsize=1
cat postgresql.conf >> data/postgresql.conf
echo 'host all stackmeter 127.0.0.1/32 scram-sha-256' > data/pg_hba.conf

run_in() {
    sh unprivileged.sh data postgres --single -j -D data -c exit_on_error=on "$1"
}
run_in postgres <<SQL
CREATE ROLE stackmeter LOGIN CREATEDB;

CREATE EXTENSION pg_stat_statements;

GRANT SET ON PARAMETER compute_query_id, pg_stat_statements.track TO stackmeter;

CREATE DATABASE stackmeter OWNER stackmeter IS_TEMPLATE true;

SQL
run_in stackmeter < records.sql
chown -R "$(id -u)" data
