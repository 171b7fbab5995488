package stackmeter.tomcat;

import jakarta.servlet.Filter;
import jakarta.servlet.Servlet;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.Wrapper;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;
import org.apache.coyote.http11.Http11NioProtocol;
import org.apache.tomcat.util.descriptor.web.FilterDef;
import org.apache.tomcat.util.descriptor.web.FilterMap;
import org.apache.tomcat.util.net.SSLHostConfig;
import org.apache.tomcat.util.net.SSLHostConfigCertificate;
import org.glassfish.jersey.jackson.JacksonFeature;
import org.glassfish.jersey.server.ResourceConfig;
import org.glassfish.jersey.server.ServerProperties;
import org.glassfish.jersey.servlet.ServletContainer;

/** An embedded Tomcat on $HOST and $PORT. */
public final class WebServer {
  private static final int BACKLOG = 4096;
  private static final int IDLE_CONNECTION_MILLIS = 600_000;
  private static final Logger PROVIDER_LOG =
      Logger.getLogger("org.glassfish.jersey.internal.inject.Providers");

  private final Tomcat tomcat = new Tomcat();
  private final Http11NioProtocol http = new Http11NioProtocol();
  private final Context context;

  public WebServer() {
    tomcat.setBaseDir(setting("SCRATCH_DIR"));
    Connector connector = new Connector(http);
    connector.setPort(Integer.parseInt(setting("PORT")));
    connector.setProperty("address", setting("HOST"));
    connector.setThrowOnFailure(true);
    // A thousand users connect at once, and keep their connections while other targets run.
    http.setAcceptCount(BACKLOG);
    http.setMaxKeepAliveRequests(-1);
    http.setKeepAliveTimeout(IDLE_CONNECTION_MILLIS);
    tomcat.setConnector(connector);
    context = tomcat.addContext("", null);
  }

  /** An environment variable that the server cannot do without. */
  public static String setting(String name) {
    String value = System.getenv(name);
    if (value == null) {
      throw new IllegalStateException("Set the environment variable " + name + ".");
    }
    return value;
  }

  /** Serves HTTPS with the same protocol, cipher and key exchange as the Node cache. */
  public void useTls(String certificateFile, String keyFile) {
    SSLHostConfig tls = new SSLHostConfig();
    tls.setProtocols("TLSv1.3");
    // The list for TLS 1.2 goes unused, but its default would bring in every cipher of TLS 1.3.
    tls.setCiphers("ECDHE-ECDSA-AES128-GCM-SHA256");
    tls.setCipherSuites("TLS_AES_128_GCM_SHA256");
    tls.setGroups("x25519");
    var certificate = new SSLHostConfigCertificate(tls, SSLHostConfigCertificate.Type.UNDEFINED);
    certificate.setCertificateFile(certificateFile);
    certificate.setCertificateKeyFile(keyFile);
    tls.addCertificate(certificate);
    http.addSslHostConfig(tls);
    http.setSSLEnabled(true);
    tomcat.getConnector().setScheme("https");
    tomcat.getConnector().setSecure(true);
  }

  /** Serves /health and these resources through Jersey. */
  public void addResources(Object... resources) {
    // Jersey serves a resource that is given as an instance, yet warns that it will be ignored.
    PROVIDER_LOG.setLevel(Level.SEVERE);
    ResourceConfig jersey =
        new ResourceConfig(HealthResource.class, JacksonFeature.class)
            .registerInstances(resources)
            .property(ServerProperties.WADL_FEATURE_DISABLE, true);
    addServlet("/*", new ServletContainer(jersey));
  }

  public Wrapper addServlet(String pattern, Servlet servlet) {
    Wrapper wrapper = Tomcat.addServlet(context, pattern, servlet);
    wrapper.addMapping(pattern);
    wrapper.setLoadOnStartup(1);
    return wrapper;
  }

  /** Passes every request through the filter, after those added before it. */
  public void addFilter(Filter filter) {
    FilterDef definition = new FilterDef();
    definition.setFilterName(filter.getClass().getName());
    definition.setFilter(filter);
    context.addFilterDef(definition);
    FilterMap mapping = new FilterMap();
    mapping.setFilterName(definition.getFilterName());
    mapping.addURLPattern("/*");
    context.addFilterMap(mapping);
  }

  public void setAttribute(String name, Object value) {
    context.getServletContext().setAttribute(name, value);
  }

  /** Serves until the process is ended. */
  public void run() throws LifecycleException {
    tomcat.start();
    tomcat.getServer().await();
  }
}
