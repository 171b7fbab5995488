title: Hono on Bun
tools: [bun]
needs: [mysql]
build:
  - bun install --frozen-lockfile --production --ignore-scripts
build-inputs: [package.json, bun.lock]
# Bun itself would count the machine's cores, and not those that it is given.
command: WORKERS=${WORKERS:-$(nproc)} exec bun --no-install server.ts
ready: /health
env:
  NODE_ENV: production
routes: [health, page, records, fibonacci, json, table]
versions:
  Bun: [bun, --version]
  Hono: [bun, --print, "require('./node_modules/hono/package.json').version"]
  mysql2: [bun, --print, "require('./node_modules/mysql2/package.json').version"]
notes:
  - >-
    It runs one process for each core that it is given, and renders HTML with Hono's JSX. It reaches
    MySQL through mysql2, because MySQL refuses the login of this Bun's built-in driver.
  - >-
    Bun has no setting for its listen backlog, which is 512. If more users than that connect at
    once, some may wait a second for their connection.
