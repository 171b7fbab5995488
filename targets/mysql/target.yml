title: MySQL
database: mysql
tools: [mysql]
build:
  - [sh, seed.sh]
setup:
  - [sh, prepare.sh]
command:
  - mysqld
  - --defaults-file=my.cnf
  - --datadir=$SCRATCH_DIR/data
  - --tmpdir=$SCRATCH_DIR
  - --init-file=$SCRATCH_DIR/accounts.sql
  - --bind-address=$HOST
  - --port=$PORT
credentials: true
provides:
  DB_HOST: ${HOST}
  DB_PORT: ${PORT}
  DB_NAME: ${OWN_DATABASE}
  DB_USER: ${OWN_DATABASE}
  DB_PASSWORD: ${AUTH_PASSWORD}
  DB_PUBLIC_KEY_FILE: ${SCRATCH_DIR}/data/public_key.pem
  DB_POOL_SIZE: 32
versions:
  MySQL: mysqld --no-defaults --version | sed 's/.* Ver \([^ ]*\).*/\1/'
