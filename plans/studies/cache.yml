# Node against Java REST and SOAP on one small cache. Run it with: bzt plans/studies/cache.yml
# The study sent 1000 requests of each kind. To do the same, add: -o comparison.requests=1000
comparison:
  targets: [cache-node, cache-jersey, cache-axis2]
  users: 1
  requests: 150                     # iterations per trial; each is a put, a get and a delete
  rounds: 6
  warmup: 5m                        # with one user, Java's compiler is at work for minutes
  keepalive: false                  # as ab: every request pays for a TLS handshake
  may-differ: [put, get, delete]    # SOAP answers in XML
  study: cache

execution:
- scenario: cache

scenarios:
  cache: {script: plans/cache.jmx}

# Load the plug-in, stay offline, and keep Taurus's working files out of this folder.
provisioning: stackmeter
settings:
  check-updates: false
  artifacts-dir: ~/.bzt/artifacts/%Y-%m-%d_%H-%M-%S.%f
