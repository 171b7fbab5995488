title: PostgreSQL
database: postgres
tools: [postgres]
build:
  - [sh, seed.sh]
setup:
  - [sh, prepare.sh]
command: [sh, unprivileged.sh, $SCRATCH_DIR/data, postgres, -D, $SCRATCH_DIR/data, -h, $HOST, -p, $PORT]
# The data is thrown away, so it stops with no checkpoint. Only a stop frees its shared memory.
stop-signal: SIGQUIT
teardown:
  - [sh, free-memory.sh]
credentials: true
provides:
  DB_HOST: ${HOST}
  DB_PORT: ${PORT}
  DB_NAME: ${OWN_DATABASE}
  DB_USER: ${AUTH_USER}
  DB_PASSWORD: ${AUTH_PASSWORD}
  DB_POOL_SIZE: 32
  DATABASE_URL: postgresql://${AUTH_USER}:${AUTH_PASSWORD}@${HOST}:${PORT}/${OWN_DATABASE}
  # psql and most drivers read these, and inherited ones would lead them to a real database.
  PGHOST: ${HOST}
  PGPORT: ${PORT}
  PGDATABASE: ${OWN_DATABASE}
  PGUSER: ${AUTH_USER}
  PGPASSWORD: ${AUTH_PASSWORD}
  PGSSLMODE: disable
versions:
  PostgreSQL: postgres --version | cut -d ' ' -f 3
