# Your own target against a bundled one. Run it with: bzt mine.yml
comparison:
  targets: [express, mine]          # the first is the baseline; "mine" is targets/mine
  users: [10, 100]
  requests: 1000                    # per trial, shared out among the users

execution:
- scenario: fibonacci

scenarios:
  fibonacci: {script: plans/fibonacci.jmx, properties: {n: 15}}

# Load the plug-in, stay offline, and keep Taurus's working files out of this folder.
provisioning: stackmeter
settings:
  check-updates: false
  artifacts-dir: ~/.bzt/artifacts/%Y-%m-%d_%H-%M-%S.%f
