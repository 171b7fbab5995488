title: Fastify on Node.js
tools: [node]
needs: [mysql]
build:
  - npm ci --omit=dev --ignore-scripts --no-audit --no-fund
build-inputs: [package.json, package-lock.json, .npmrc]
command: [node, server.js]
ready: /health
env:
  NODE_ENV: production
routes: [health, page, records, fibonacci, json, table]
versions:
  Node.js: [node, --print, process.versions.node]
  Fastify: [node, --print, "require('./node_modules/fastify/package.json').version"]
  EJS: [node, --print, "require('./node_modules/ejs/package.json').version"]
  mysql2: [node, --print, "require('./node_modules/mysql2/package.json').version"]
notes:
  - >-
    It runs one process for each core that it is given. Its JSON routes declare response schemas,
    from which Fastify compiles their serialisers.
