title: Express on Node.js
tools: [node]
needs: [mysql, large-file]
build:
  - npm ci --omit=dev --ignore-scripts --no-audit --no-fund
build-inputs: [package.json, package-lock.json, .npmrc]
command: [node, server.js]
ready: /health
env:
  NODE_ENV: production
  WORKERS: 1
routes: [health, page, records, fibonacci, delay, primes, file, json, table]
versions:
  Node.js: [node, --print, process.versions.node]
  Express: [node, --print, "require('./node_modules/express/package.json').version"]
  mysql2: [node, --print, "require('./node_modules/mysql2/package.json').version"]
