# All three caches serve PUT, GET and DELETE /key/{key}. A put's body is the form value=...
# They speak TLS 1.3 with one cipher, and answer 401 without the run's credentials.
# A key is 1 to 128 letters, digits, - or _, and a value at most 16,384 bytes; otherwise 400.
# A body past 65,536 bytes gets 413, and a chunked or compressed one 411.
title: Node.js, REST
tools: [node]
command: [node, server.js]
tls: true
credentials: true
ready: /health
env:
  EXPIRY_MS: 60000 # how long a value lasts after its last put
  # URLs of all the other caches, with commas between. They must share a certificate and credentials.
  # A put or delete reaches each before it is answered, unless that takes over 5 s.
  PEERS: ""
properties: {interface: rest}
versions:
  Node.js: [node, --version]
routes: [health, key]
