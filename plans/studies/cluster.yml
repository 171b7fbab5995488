# Synchronous against asynchronous file I/O in Node. Run it with: bzt plans/studies/cluster.yml
# The study's default is 10000 operations. To do the same, add: -o comparison.requests=10000
comparison:
  targets:                          # one program; add variants to sweep the workers further
  - {name: async, use: documents, env: {FILE_IO: async}}
  - {name: sync, use: documents, env: {FILE_IO: sync}}
  - {name: async-2, use: documents, env: {FILE_IO: async, WORKERS: 2}}
  - {name: sync-2, use: documents, env: {FILE_IO: sync, WORKERS: 2}}
  - {name: async-4, use: documents, env: {FILE_IO: async, WORKERS: 4}}
  - {name: sync-4, use: documents, env: {FILE_IO: sync, WORKERS: 4}}
  users: [1, 5, 32]
  requests: 990                     # each of the 30 documents is read 30 times and written 3 times
  rounds: 6
  study: cluster

execution:
- scenario: documents

scenarios:
  documents: {script: plans/documents.jmx}

# Load the plug-in, stay offline, and keep Taurus's working files out of this folder.
provisioning: stackmeter
settings:
  check-updates: false
  artifacts-dir: ~/.bzt/artifacts/%Y-%m-%d_%H-%M-%S.%f
