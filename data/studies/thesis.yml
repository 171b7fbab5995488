title: Chhetri's thesis on Node.js
citation: >-
  Nimesh Chhetri, "A Comparative Analysis of Node.js (Server-Side JavaScript)", St. Cloud State
  University, 2016, chapter 6.

targets:
  express: Node 0.12.7
  slim: PHP 5.5 on Apache 2.4

differences:
- The study ran ab once at each level, beside the server, in Ubuntu 14.04 and Windows 7 virtual machines.
- Both sides run a framework here (Express and Slim), and PHP has OPcache.
- The study's code is one term off and returns 10946 for n = 20. We return 6765, as its definition does.
- The file has the study's shape, 500,000 lines of two integers, but its numbers come from a seed.

plans:
  fibonacci:
    users: &users [10, 100, 200]
    requests: &requests [500, 1000, 5000, 10000]
    keepalive: false
    properties: {n: 20}
  file: {users: *users, requests: *requests, keepalive: false}

# Each line of values is one count of users, at the four counts of requests.
figures:
- plan: fibonacci
  metric: total-time
  unit: seconds
  note: Ubuntu, tables 4 and 5.
  values:
    express: [0.271, 0.457, 2.420, 3.934,
              0.229, 0.443, 2.018, 3.787,
              0.351, 0.509, 2.121, 4.337]
    slim: [0.876, 1.777, 8.783, 17.459,
           0.886, 1.740, 9.018, 18.041,
           0.932, 1.762, 9.138, 17.946]
- plan: fibonacci
  metric: cpu-use
  unit: per cent
  note: Ubuntu, tables 4 and 5. Node's figures are for its one thread; ours are for every process of a target.
  values:
    slim: [9.2, 21.2, 19.7, 17.9,
           12.4, 19.7, 19.1, 5.2,
           6.6, 17.1, 20.5, 37.9]
    express: [21.2, 25.3, 74.8, 98.6,
              19.5, 24.5, 95.7, 98.0,
              14.0, 21.3, 94.4, 99.7]
- plan: fibonacci
  metric: total-time
  unit: seconds
  note: Windows, tables 2 and 3.
  values:
    express: [0.577, 0.796, 4.524, 7.472,
              0.532, 0.739, 3.432, 7.363,
              0.421, 0.827, 3.276, 6.536]
    slim: [1.805, 3.463, 17.753, 36.582,
           2.075, 4.303, 21.295, 46.351,
           1.919, 3.760, 24.632, 47.252]
- plan: file
  metric: total-time
  unit: seconds
  note: Ubuntu, tables 8 and 9.
  values:
    express: [1.379, 2.601, 13.066, 20.235,
              1.531, 3.201, 12.988, 22.346,
              1.533, 3.065, 14.253, 29.648]
    slim: [1.999, 3.838, 19.796, 38.426,
           2.003, 4.169, 22.190, 39.922,
           1.990, 6.823, 21.134, 42.091]
- plan: file
  metric: total-time
  unit: seconds
  note: Windows, tables 6 and 7.
  values:
    express: [12.043, 31.903, 119.573, 306.478,
              12.745, 25.771, 112.694, 264.592,
              11.918, 21.403, 130.790, 245.263]
    slim: [18.542, 43.646, 163.940, 342.763,
           24.726, 49.577, 241.738, 485.893,
           21.824, 44.382, 208.962, 422.542]

claims:
- says: Node is faster than Apache on Fibonacci.
  plan: fibonacci
  target: express
  expect: higher
  against: slim
- says: Node keeps the CPU busier than Apache on Fibonacci.
  plan: fibonacci
  metric: cpu-use
  target: express
  expect: higher
  against: slim
- says: Node consumes more CPU time than Apache on Fibonacci.
  plan: fibonacci
  metric: cpu-per-request
  target: express
  expect: higher
  against: slim
- says: Node sends the large file about twice as fast as Apache.
  plan: file
  target: express
  expect: higher
  against: slim
  about: 2
