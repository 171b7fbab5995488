package stackmeter.soap;

import java.io.IOException;
import java.security.GeneralSecurityException;
import org.apache.axis2.transport.http.AxisServlet;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.Wrapper;
import stackmeter.cache.CacheServer;
import stackmeter.tomcat.WebServer;

/** The target cache-axis2. It keeps the REST routes, as peers speak REST to each other. */
public final class SoapServer {
  private SoapServer() {}

  public static void main(String[] args)
      throws GeneralSecurityException, IOException, LifecycleException {
    WebServer server = CacheServer.create();
    Wrapper axis2 = server.addServlet("/services/*", new AxisServlet());
    axis2.addInitParameter("axis2.xml.path", "target/classes/axis2/axis2.xml");
    axis2.addInitParameter("axis2.repository.path", "target/classes/axis2");
    server.run();
  }
}
