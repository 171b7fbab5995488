title: Jersey on Tomcat
dir: ../tomcat
tools: [java, maven]
build:
- [mvn, --batch-mode, --quiet]
command: [java, -cp, "target/classes:target/dependency/*", stackmeter.routes.RoutesServer]
needs: [mysql]
ready: /health
versions:
  Java: [java, --version]
  Tomcat: sh version.sh tomcat-embed-core
  Jersey: sh version.sh jersey-server
  Mustache.java: sh version.sh compiler
  Connector/J: sh version.sh mysql-connector-j
  HikariCP: sh version.sh HikariCP
routes: [health, page, records, fibonacci, json, table]
notes:
- >-
  Jersey has no templates of its own, so Mustache.java renders its table. The JVM keeps its defaults:
  it sizes its heap by the machine's memory, and on one core it chooses the serial garbage collector.
