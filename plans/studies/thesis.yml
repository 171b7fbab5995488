# Node against PHP on Apache, as in Chhetri's thesis. Run it with: bzt plans/studies/thesis.yml
# For the thesis's own grid, add: -o 'comparison.requests=[500,1000,5000,10000]'
comparison:
  targets: [express, slim]
  users: [10, 100, 200]
  requests: [200, 500]              # every pairing with the users is a level
  rounds: 6
  keepalive: false                  # as ab
  study: thesis

execution:
- scenario: fibonacci
- scenario: file
  comparison: {rounds: 3}           # one for each start, as these trials are long

scenarios:
  fibonacci: {script: plans/fibonacci.jmx, properties: {n: 20}}
  file:
    script: plans/file.jmx
    # JMeter keeps the start of each 6.8 MB body and only counts the rest.
    properties: {httpsampler.max_bytes_to_store_per_request: 1024}

# Load the plug-in, stay offline, and keep Taurus's working files out of this folder.
provisioning: stackmeter
settings:
  check-updates: false
  artifacts-dir: ~/.bzt/artifacts/%Y-%m-%d_%H-%M-%S.%f
