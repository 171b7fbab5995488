# Make the seeded data folder that every run copies. No port is open while this runs.
set -eu

{
  echo 'CREATE DATABASE stackmeter;'
  echo 'USE stackmeter;'
  grep -v '^--' "$DATA_DIR/records.sql"
} > seed.sql
mysqld --defaults-file=my.cnf --initialize-insecure --innodb-fast-shutdown=1 \
  --datadir="$TARGET_DIR/data" --init-file="$TARGET_DIR/seed.sql"
