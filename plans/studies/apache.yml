# Node against PHP on Apache, waiting and computing. Run it with: bzt plans/studies/apache.yml
# The primes take longest. -o execution.1.comparison.requests=500 shortens them.
comparison:
  targets: [express, slim]
  users: [50, 100, 150, 200, 250]
  requests: 5000                    # as in the study
  rounds: 3                         # one for each start, as these trials are long
  cross-check: false                # JMeter's trials are the study's own
  keepalive: false                  # as ab
  study: apache

execution:
- scenario: delay
- scenario: primes

scenarios:
  delay: {script: plans/delay.jmx, properties: {ms: 100}}
  primes: {script: plans/primes.jmx, properties: {limit: 5000}}

# Load the plug-in, stay offline, and keep Taurus's working files out of this folder.
provisioning: stackmeter
settings:
  check-updates: false
  artifacts-dir: ~/.bzt/artifacts/%Y-%m-%d_%H-%M-%S.%f
