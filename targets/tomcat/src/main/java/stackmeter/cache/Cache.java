package stackmeter.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.ws.rs.core.Response.Status;
import java.util.regex.Pattern;
import stackmeter.tomcat.Problem;

/** The cache as REST and SOAP both see it. */
public final class Cache {
  /** A change from a peer is not passed on again, so peers that name each other never loop. */
  public enum Origin {
    CLIENT,
    PEER
  }

  private static final Pattern KEY = Pattern.compile("[\\w-]{1,128}");
  // Percent-encoded for a peer, the longest value still fits in a request's body.
  private static final int MAX_VALUE_BYTES = 16_384;

  private final Store store;
  private final Peers peers;

  Cache(Store store, Peers peers) {
    this.store = store;
    this.peers = peers;
  }

  public String get(String key) {
    return store
        .get(checked(key))
        .orElseThrow(() -> new Problem(Status.NOT_FOUND, "No value has that key."));
  }

  public void put(String key, String value, Origin origin) {
    if (value == null || value.getBytes(UTF_8).length > MAX_VALUE_BYTES) {
      throw new Problem(
          Status.BAD_REQUEST, "Send a value of at most " + MAX_VALUE_BYTES + " bytes.");
    }
    store.put(checked(key), value);
    if (origin == Origin.CLIENT) {
      peers.put(key, value);
    }
  }

  public void delete(String key, Origin origin) {
    store.delete(checked(key));
    if (origin == Origin.CLIENT) {
      peers.delete(key);
    }
  }

  private static String checked(String key) {
    if (key == null || !KEY.matcher(key).matches()) {
      throw new Problem(Status.BAD_REQUEST, "A key is 1 to 128 letters, digits, - or _.");
    }
    return key;
  }
}
