title: Synchronous against asynchronous Node.js
citation: >-
  mogill, "Benchmark Comparing Asynchronous Execution to Serial Execution in a Parallel Context",
  2017.

targets:
  async: one Node process with asynchronous file I/O
  sync: one Node process with synchronous file I/O
  async-4: a cluster of four with asynchronous file I/O
  sync-4: a cluster of four with synchronous file I/O

differences:
- The study names neither its machine nor its Node version, and ran each setting once.
- Its clients were Node processes, each timed apart. Ours are JMeter users, pooled at each level.
- >-
  The scale here is set against its defaults. Its charts come from a longer run of 140,000 reads
  and 60,000 writes, with no figures in the text.
- >-
  It does not say what the files hold at first. Every trial here begins from the same 30 files of
  1000 lines, the mean number that its longer run had appended to each.

plans:
  documents: {users: [5, 32], requests: [10000]}

claims:
- says: One synchronous server beats one asynchronous server in practically all cases.
  plan: documents
  target: sync
  expect: higher
  against: async
  holds: at-nearly-every-level
- says: A synchronous cluster beats an asynchronous cluster in practically all cases.
  plan: documents
  target: sync-4
  expect: higher
  against: async-4
  holds: at-nearly-every-level
- says: Four synchronous workers are nearly 10 times as fast as the asynchronous server.
  plan: documents
  target: sync-4
  expect: higher
  against: async
  about: 10
  needs-cores: 4
- says: With 32 clients their mean time is about a tenth of the asynchronous server's.
  plan: documents
  metric: mean-latency
  users: 32
  target: sync-4
  expect: lower
  against: async
  about: 10
  needs-cores: 4
- says: With 32 clients their worst time for a write is about half the asynchronous server's.
  plan: documents
  label: write
  metric: worst-latency
  users: 32
  target: sync-4
  expect: lower
  against: async
  about: 2
  needs-cores: 4
