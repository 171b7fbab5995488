# Four stacks on the three plans of taurus.yml. Run it with: bzt plans/studies/all-stacks.yml
# For the paper's load, add: -o comparison.requests=1000 -o 'comparison.users=[10,100,200,500,1000]'
comparison:
  targets: [express, aspnet, slim, jersey]
  users: [10, 100]
  requests: 500
  rounds: 6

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
