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
  Connector/J: sh version.sh mysql-connector-j
  HikariCP: sh version.sh HikariCP
routes: [health, page, records, fibonacci]
