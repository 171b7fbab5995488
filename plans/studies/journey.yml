# What a slow computation costs everyone else's page. Run it with: bzt plans/studies/journey.yml
comparison:
  targets: [express, aspnet]
  users: 60
  requests: 480                     # journeys per trial; each is four or five requests
  rounds: 6
  judge-by: latency                 # with think time, throughput says little
  study: journey

execution:
- scenario: journey
- scenario: browsing

scenarios:
  journey: {script: plans/journey.jmx, properties: {compute: 10, n: 32}}
  browsing: {script: plans/journey.jmx, properties: {compute: 0}}    # the same, but nobody computes

# Load the plug-in, stay offline, and keep Taurus's working files out of this folder.
provisioning: stackmeter
settings:
  check-updates: false
  artifacts-dir: ~/.bzt/artifacts/%Y-%m-%d_%H-%M-%S.%f
