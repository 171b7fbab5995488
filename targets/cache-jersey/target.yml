title: Jersey on Tomcat, REST
dir: ../tomcat
tools: [java, maven]
build:
- [mvn, --batch-mode, --quiet]
command: [java, -cp, "target/classes:target/dependency/*", stackmeter.cache.CacheServer]
tls: true
credentials: true
ready: /health
env:
  EXPIRY_MS: 60000
  PEERS: ""
properties: {interface: rest}
versions:
  Java: [java, --version]
  Tomcat: sh version.sh tomcat-embed-core
  Jersey: sh version.sh jersey-server
routes: [health, key]
