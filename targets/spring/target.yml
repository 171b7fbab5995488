title: Spring Boot on Tomcat
tools: [java, maven]
needs: [mysql]
build:
  - [mvn, --batch-mode, --quiet]
build-inputs: [pom.xml, src]
command:
  - java
  - -Djava.io.tmpdir=$SCRATCH_DIR
  - -cp
  - target/classes:target/dependency/*
  - stackmeter.spring.Application
ready: /health
ready-timeout: 180s
routes: [health, page, records, fibonacci, json, table]
versions:
  Java: [java, --version]
  Spring Boot: basename target/dependency/spring-boot-[0-9]* .jar | sed 's/.*-//'
  Tomcat: basename target/dependency/tomcat-embed-core-[0-9]* .jar | sed 's/.*-//'
  Thymeleaf: basename target/dependency/thymeleaf-[0-9]* .jar | sed 's/.*-//'
  Connector/J: basename target/dependency/mysql-connector-j-[0-9]* .jar | sed 's/.*-//'
  HikariCP: basename target/dependency/HikariCP-[0-9]* .jar | sed 's/.*-//'
notes:
  - >-
    It is Spring MVC with Tomcat's default of up to 200 threads, and sends SQL through JdbcClient,
    with no JPA. It starts from unpacked jars, with no class archive or ahead-of-time processing.
  - >-
    The JVM keeps its defaults. It sizes its heap by the machine's memory, and on one core it
    chooses the serial garbage collector.
