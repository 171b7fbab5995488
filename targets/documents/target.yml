# GET /documents/{name} gives that file, split on "This is text that is", sorted and joined.
# POST appends its body of up to 65,536 bytes as a line. The names are document-01 to document-30.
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
