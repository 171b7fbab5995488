# The comparison from Chitra and Satapathy's paper. Run it with: bzt taurus.yml
comparison:
  targets: [express, aspnet]        # the first is the baseline
  users: [10, 100, 200, 500, 1000]
  requests: 1000                    # per trial, shared out among the users
  precision: 6%                     # of each plan's ratio
  study: iis                        # set the results beside data/studies/iis.yml

execution:
- scenario: page
- scenario: record
- scenario: fibonacci

scenarios:
  page: {script: plans/page.jmx}
  record: {script: plans/record.jmx}
  fibonacci: {script: plans/fibonacci.jmx, properties: {n: 25}}

# Load the plug-in, stay offline, and keep Taurus's working files out of this folder.
provisioning: stackmeter
settings:
  check-updates: false
  artifacts-dir: ~/.bzt/artifacts/%Y-%m-%d_%H-%M-%S.%f
