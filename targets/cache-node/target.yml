title: Node.js, REST
tools: [node]
command: [node, server.js]
tls: true
credentials: true
ready: /health
env:
  EXPIRY_MS: 60000
  PEERS: ""
properties: {interface: rest}
versions:
  Node.js: [node, --version]
routes: [health, key]
