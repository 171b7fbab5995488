title: Node.js against PHP on Apache
citation: >-
  emilioSp, "Performance test of a NodeJS server vs a PHP Apache server", with the rates in its
  repository, emilioSp/node-vs-apache.

targets:
  express: Node 12.14
  slim: PHP 7.3.13 on Apache 2.4.41

differences:
- The study ran untuned Alpine containers on a four-core laptop, with ab, once at each level.
- Both sides run a framework here (Express and Slim), and Apache has Debian's defaults, not Alpine's.

plans:
  delay:
    users: &users [50, 100, 150, 200, 250]
    requests: [5000]
    keepalive: false
    properties: {ms: 100}
  primes:
    users: *users
    requests: [5000]
    keepalive: false
    properties: {limit: 5000}

figures:
- plan: delay
  metric: throughput
  unit: requests a second
  values:
    slim: [350, 473, 497, 498, 533]
    express: [410, 751, 1041, 1252, 1385]
- plan: delay
  metric: worst-latency
  unit: seconds
  users: [250]
  values: {slim: [7.8], express: [1.2]}
- plan: primes
  metric: throughput
  unit: requests a second
  values:
    slim: [49, 50, 46, 49, 50]
    express: [191, 193, 189, 194, 192]
- plan: primes
  metric: worst-latency
  unit: seconds
  users: [250]
  values: {slim: [13.4], express: [2.7]}

# The study does not say which workload "five times" is for, so it is tried on both.
claims:
- says: Node serves more waiting requests a second than Apache.
  plan: delay
  target: express
  expect: higher
  against: slim
- says: Node's rate of waiting requests grows with the users.
  plan: delay
  target: express
  users: 250
  expect: higher
  against: express
  against-users: 50
- says: At 250 users Node's mean time for a waiting request is five times better.
  plan: delay
  metric: mean-latency
  users: 250
  target: express
  expect: lower
  against: slim
  about: 5
- says: At 250 users Node's worst wait is 1.2 s against Apache's 7.8 s.
  plan: delay
  metric: worst-latency
  users: 250
  target: express
  expect: lower
  against: slim
  about: 6.5
- says: Node serves more lists of primes a second than Apache.
  plan: primes
  target: express
  expect: higher
  against: slim
- says: On primes Node has reached its top rate by 50 users.
  plan: primes
  target: express
  users: 250
  expect: level
  against: express
  against-users: 50
- says: On primes Apache has reached its top rate by 50 users.
  plan: primes
  target: slim
  users: 250
  expect: level
  against: slim
  against-users: 50
- says: At 250 users Node's mean time for primes is five times better.
  plan: primes
  metric: mean-latency
  users: 250
  target: express
  expect: lower
  against: slim
  about: 5
- says: At 250 users Node's worst time for primes is 2.7 s against Apache's 13.4 s.
  plan: primes
  metric: worst-latency
  users: 250
  target: express
  expect: lower
  against: slim
  about: 5
