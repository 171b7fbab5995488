package stackmeter.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.logging.Logger;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** Passes changes on by REST. A peer that is away misses them, and the change still stands. */
final class Peers {
  static final String HEADER = "X-From-Peer";

  private static final Duration TIMEOUT = Duration.ofSeconds(5);
  private static final Logger LOG = Logger.getLogger(Peers.class.getName());

  private final List<URI> urls;
  private final String authorization;
  private final HttpClient client;

  Peers(List<URI> urls, String authorization, Path issuer)
      throws GeneralSecurityException, IOException {
    this.urls = urls;
    this.authorization = authorization;
    client =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .sslContext(trusting(issuer))
            .build();
  }

  void put(String key, String value) {
    tellAll("PUT", key, "value=" + URLEncoder.encode(value, UTF_8));
  }

  void delete(String key) {
    tellAll("DELETE", key, "");
  }

  /** Waits for the peers, so that one client's changes reach them in order. */
  private void tellAll(String method, String key, String form) {
    urls.stream()
        .map(peer -> tell(peer.resolve("/key/" + key), method, form))
        .toList()
        .forEach(CompletableFuture::join);
  }

  private CompletableFuture<Void> tell(URI url, String method, String form) {
    HttpRequest request =
        HttpRequest.newBuilder(url)
            .method(method, HttpRequest.BodyPublishers.ofString(form))
            .header("Authorization", authorization)
            .header("Content-Type", "application/x-www-form-urlencoded")
            .header(HEADER, "1")
            .timeout(TIMEOUT)
            .build();
    return client
        .sendAsync(request, HttpResponse.BodyHandlers.discarding())
        .handle(
            (answer, failure) -> {
              if (failure != null || answer.statusCode() != HttpURLConnection.HTTP_NO_CONTENT) {
                LOG.warning(
                    "A peer missed " + request + ": " + (failure != null ? failure : answer));
              }
              return null;
            });
  }

  private static SSLContext trusting(Path issuer) throws GeneralSecurityException, IOException {
    KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
    trusted.load(null, null);
    try (InputStream pem = Files.newInputStream(issuer)) {
      trusted.setCertificateEntry(
          "peers", CertificateFactory.getInstance("X.509").generateCertificate(pem));
    }
    var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(trusted);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    return context;
  }
}
