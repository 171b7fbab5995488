package stackmeter;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.apache.jmeter.util.JMeterUtils;

/** Keeps each target's users apart, and knows which trials are a pair. */
final class Targets {
  private static final String PROPERTY = "property.";

  private final Workload workload;
  private final Map<String, Users> users = new HashMap<>();
  private final Map<Object, Object> planProperties = new HashMap<>(properties());
  private final Set<String> paired = new HashSet<>(); // the targets that have had their trial
  private Pairing pairing;
  private Users last;

  /** Trials that send the same data. A name may be used again, so only identity counts. */
  static final class Pairing {
    private final String name;
    private final long seed = System.nanoTime();

    private Pairing(String name) {
      this.name = name;
    }

    long seed() {
      return seed;
    }
  }

  /** Whose trial it is. An unpaired trial has the pairing that its target has yet to join. */
  record Turn(Users users, Pairing pairing, boolean paired) {}

  Targets(Workload workload) {
    this.workload = workload;
  }

  Turn turnOf(Map<String, String> order) throws InterruptedException {
    String target = order.get("target");
    if (last != null) {
      last.keep(properties());
    }
    if (Boolean.parseBoolean(order.get("new"))) {
      renew(target, order);
    }
    last = users.get(target);
    putInForce(last.properties());
    String name = order.get("pairing");
    if (name == null) {
      return new Turn(last, paired.contains(target) ? null : pairing, false);
    }
    if (pairing == null || !pairing.name.equals(name) || paired.contains(target)) {
      pairing = new Pairing(name);
      paired.clear();
    }
    paired.add(target);
    return new Turn(last, pairing, true);
  }

  /** Goes back to users whose trial is under way. */
  void turnTo(Users others) {
    last.keep(properties());
    last = others;
    putInForce(last.properties());
  }

  void disconnect() throws InterruptedException {
    for (Users each : users.values()) {
      each.disconnect();
    }
  }

  private void renew(String target, Map<String, String> order) throws InterruptedException {
    if (users.containsKey(target)) {
      users.get(target).end();
      pairing = paired.contains(target) ? null : pairing;
    }
    var own = new HashMap<>(planProperties);
    order.forEach(
        (key, value) -> {
          if (key.startsWith(PROPERTY)) {
            own.put(key.substring(PROPERTY.length()), value);
          }
        });
    putInForce(own);
    users.put(target, new Users(workload.copy(), own));
  }

  /** All are exchanged, since a plan may keep a token in a property. */
  private static void putInForce(Map<Object, Object> own) {
    properties().keySet().retainAll(own.keySet());
    properties().putAll(own);
  }

  private static Properties properties() {
    return JMeterUtils.getJMeterProperties();
  }
}
