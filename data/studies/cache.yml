title: Node.js against Java REST and SOAP
citation: '"Node vs. Java - Web Service Performance", blog post, 28 January 2014.'

targets:
  cache-node: Node, REST, one worker
  cache-jersey: Tomcat with Jersey, REST
  cache-axis2: Tomcat with Axis2, SOAP

differences:
- The study's text names no versions or machine, and its figures are in charts only.
- It ran ab once for each kind of request, 1000 at a time. Here each iteration is a put, a get and a delete.
- It timed no deletes, so its claims are tried on puts and gets.
- Servers are warmed by default, which matters most to Java, and TLS is that of today's runtimes.

plans:
  cache: {users: [1], requests: [1000], keepalive: false}

claims:
- says: Node answers a put more than twice as fast as Java REST.
  plan: cache
  label: put
  metric: mean-latency
  target: cache-node
  expect: lower
  against: cache-jersey
  at-least: 2
- says: Node answers a get more than twice as fast as Java REST.
  plan: cache
  label: get
  metric: mean-latency
  target: cache-node
  expect: lower
  against: cache-jersey
  at-least: 2
- says: Node answers a put more than twice as fast as Java SOAP.
  plan: cache
  label: put
  metric: mean-latency
  target: cache-node
  expect: lower
  against: cache-axis2
  at-least: 2
- says: Node answers a get more than twice as fast as Java SOAP.
  plan: cache
  label: get
  metric: mean-latency
  target: cache-node
  expect: lower
  against: cache-axis2
  at-least: 2
- says: SOAP answers a put about as fast as Java REST.
  plan: cache
  label: put
  metric: mean-latency
  target: cache-axis2
  expect: level
  against: cache-jersey
- says: SOAP answers a get about as fast as Java REST.
  plan: cache
  label: get
  metric: mean-latency
  target: cache-axis2
  expect: level
  against: cache-jersey
