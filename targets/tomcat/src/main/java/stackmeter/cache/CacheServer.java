package stackmeter.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static stackmeter.tomcat.WebServer.setting;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.apache.catalina.LifecycleException;
import stackmeter.tomcat.WebServer;

/** The target cache-jersey. */
public final class CacheServer {
  private CacheServer() {}

  public static void main(String[] args)
      throws GeneralSecurityException, IOException, LifecycleException {
    create().run();
  }

  /** A server for the cache by REST. Servlets added to it find the cache by its class's name. */
  public static WebServer create() throws GeneralSecurityException, IOException {
    String credentials = setting("AUTH_USER") + ":" + setting("AUTH_PASSWORD");
    String authorization =
        "Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8));

    WebServer server = new WebServer();
    server.useTls(setting("TLS_CERT_FILE"), setting("TLS_KEY_FILE"));
    server.addFilter(new Guard(authorization));

    Store store = new Store(Duration.ofMillis(Long.parseLong(setting("EXPIRY_MS"))));
    Peers peers = new Peers(peerUrls(), authorization, Path.of(setting("TLS_CA_FILE")));
    Cache cache = new Cache(store, peers);
    server.addResources(new KeyResource(cache));
    server.setAttribute(Cache.class.getName(), cache);
    return server;
  }

  private static List<URI> peerUrls() {
    return Arrays.stream(System.getenv().getOrDefault("PEERS", "").split("[\\s,]+"))
        .filter(url -> !url.isEmpty())
        .map(URI::create)
        .toList();
  }
}
