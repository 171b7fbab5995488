title: Axis2 on Tomcat, SOAP 1.2
use: cache-jersey
command: [java, -cp, "target/classes:target/dependency/*", "-Djava.io.tmpdir=$SCRATCH_DIR", stackmeter.soap.SoapServer]
properties: {interface: soap}
versions:
  Axis2: sh version.sh axis2-kernel
routes: [health, key, services]
