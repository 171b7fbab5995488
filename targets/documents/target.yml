title: Node.js file server
tools: [node]
env:
  FILE_IO: async # or sync
  WORKERS: 1 # more makes a cluster
setup:
- [node, seed.js]
command: [node, server.js]
ready: /health
reset: cp "$SCRATCH_DIR"/seed/* "$SCRATCH_DIR/documents"
routes: [health, documents]
versions:
  Node.js: [node, --version]
