# Node against PHP on Apache, waiting and computing. Run it with: bzt plans/studies/apache.yml
# The study sent 5000 requests at each level. To do the same, add: -o comparison.requests=5000
comparison:
  targets:
  # Finding primes takes so long that Node's compiler looks idle while it still has 5% to gain.
  - {name: express, use: express, least-warmup: 10}
  - slim
  users: [50, 100, 150, 200, 250]
  requests: 500
  rounds: 6
  keepalive: false                  # as ab
  study: apache

execution:
- scenario: delay
- scenario: primes
  comparison: {rounds: 3}           # one for each start, as these trials are long

scenarios:
  delay: {script: plans/delay.jmx, properties: {ms: 100}}
  primes: {script: plans/primes.jmx, properties: {limit: 5000}}

# Load the plug-in, stay offline, and keep Taurus's working files out of this folder.
provisioning: stackmeter
settings:
  check-updates: false
  artifacts-dir: ~/.bzt/artifacts/%Y-%m-%d_%H-%M-%S.%f
