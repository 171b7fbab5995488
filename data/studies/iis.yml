title: Node.js against IIS
citation: >-
  Lakshmi Prasanna Chitra and Ravikanth Satapathy, "Performance Comparison and Evaluation of
  Node.js and Traditional Web Server (IIS)", GITAM University.

targets:
  express: Express on Node 6.2.2
  aspnet: C# Web API on IIS

differences:
- ASP.NET Core runs on Kestrel here, not on IIS. A real IIS can take part as a url target.
- The study used JMeter 2.13, ran each level once and does not describe its machine.
- >-
  The study gives no page, table or Fibonacci argument. Ours are data/page.html, 10,000 seeded
  records and, unless overridden, n = 25.
- Except in a cold run, servers are warm and connections are open when a trial begins.

plans:
  page: &scale {users: [10, 100, 200, 500, 1000], requests: [1000]}
  record: *scale
  fibonacci: *scale

# Its text gives only these. The rest are in its charts.
figures:
- plan: page
  metric: throughput
  unit: bytes a minute
  note: &unit >-
    The unit is as printed. The sizes suggest JMeter's requests a minute, which is our inference.
    The ratio is the same in either.
  users: [10]
  values:
    express: [34684.686]
    aspnet: [34032.898]
- plan: record
  metric: throughput
  unit: bytes a minute
  note: *unit
  users: [10, 100]
  values:
    express: [14363.001, 21519.646]
    aspnet: [12526.881, 19512.386]
- plan: fibonacci
  metric: throughput
  unit: bytes a minute
  note: >-
    One sentence of the study calls IIS's figures the lower ones. They are the higher, as its
    conclusion agrees.
  users: [10, 100]
  values:
    express: [24772.915, 29063.149]
    aspnet: [28199.464, 39434.768]

claims:
- says: Node serves a page faster than IIS at every level.
  plan: page
  target: express
  expect: higher
  against: aspnet
  holds: at-every-level
- says: Node serves a database record faster than IIS.
  plan: record
  target: express
  expect: higher
  against: aspnet
- says: Node is unsuited to CPU work, serving Fibonacci more slowly than IIS.
  plan: fibonacci
  target: express
  expect: lower
  against: aspnet
