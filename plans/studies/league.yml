# Ten stacks on five plans. Run it with: bzt plans/studies/league.yml
# For some of them, add: -o 'comparison.targets=[express,go,django]'
comparison:
  targets:                    # the first is the baseline
  - {use: express, env: {WORKERS: auto}}  # a process for each core; the paper's has only one
  - fastify
  - hono
  - aspnet
  - jersey
  - spring
  - go
  - fastapi
  - django
  - slim
  users: 16                   # enough to keep a core busy, and few enough for Python to take short turns
  requests: 160               # in JMeter's trials, whose assertions read every answer
  cross-check: true           # JMeter would hold most of these back, so wrk measures every plan
  starts: 3                   # not a max-time, which would cut the JVMs' warm-ups short
  warmup: 90s                 # at most. Only a JVM comes near it

execution:
- scenario: page
- scenario: json
- scenario: record
- scenario: table
- scenario: fibonacci

scenarios:
  page: {script: plans/page.jmx}
  json: {script: plans/json.jmx}
  # Every stack must meet every id before it is timed, and 10,000 would take the slowest too long.
  record: {script: plans/record.jmx, properties: {ids: ../data/league/record-ids.csv}}
  table: {script: plans/table.jmx, properties: {rows: 20}}
  fibonacci: {script: plans/fibonacci.jmx, properties: {n: 25}}

# Load the plug-in, stay offline, and keep Taurus's working files out of this folder.
provisioning: stackmeter
settings:
  check-updates: false
  artifacts-dir: ~/.bzt/artifacts/%Y-%m-%d_%H-%M-%S.%f
