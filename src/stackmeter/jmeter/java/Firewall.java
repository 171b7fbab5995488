package stackmeter;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.security.Permission;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.jmeter.util.JMeterUtils;

/**
 * Refuses every connection that leads neither to the target nor to an address marked keep, whether
 * a sampler, a script or a plugin opens it. Only a security manager sees them all, and the managed
 * Java still has one. It permits everything else.
 */
@SuppressWarnings("removal")
final class Firewall extends SecurityManager {
  private static final int NAME_LOOKUP = -1;
  private static final int DNS = 53;
  private static final ThreadLocal<String> LAST_NAME = new ThreadLocal<>();
  private static final Set<Endpoint> OPENED = ConcurrentHashMap.newKeySet();

  private record Endpoint(String host, int port) {}

  static void install() {
    for (String protocol : new String[] {"http", "https"}) {
      if (System.getProperty(protocol + ".proxyHost") instanceof String proxy) {
        open(proxy, Integer.getInteger(protocol + ".proxyPort", 80));
      }
    }
    open("127.0.0.1", JMeterUtils.getPropDefault("stackmeter.port", 0));
    System.setSecurityManager(new Firewall());
  }

  static void open(String host, int port) {
    OPENED.add(new Endpoint(host, port));
  }

  @Override
  public void checkConnect(String host, int port) {
    if (port == NAME_LOOKUP) {
      LAST_NAME.set(host);
      return;
    }
    String lookedUp = LAST_NAME.get();
    // A worker's JMeter gets its plan over RMI.
    if (port == DNS || mayReach(host, port) || Thread.currentThread().getName().startsWith("RMI")) {
      return;
    }
    String name = lookedUp != null && leadsTo(lookedUp, host) ? lookedUp : host;
    boolean ipv6 = name.contains(":") && !name.startsWith("[");
    throw new SecurityException(Hosts.refuse(ipv6 ? "[" + name + "]" : name, port, "connection"));
  }

  @Override
  public void checkConnect(String host, int port, Object context) {
    checkConnect(host, port);
  }

  @Override
  public void checkPermission(Permission permission) {}

  @Override
  public void checkPermission(Permission permission, Object context) {}

  @Override
  public void checkPackageAccess(String name) {}

  private static boolean mayReach(String host, int port) {
    String target = JMeterUtils.getPropDefault("host", "localhost");
    if (port == JMeterUtils.getPropDefault("port", 0) && leadsTo(target, host)) {
      return true;
    }
    for (Map.Entry<String, Hosts.Rule> rule : Hosts.rules().entrySet()) {
      String name = rule.getKey().replaceFirst(":\\d+$", "");
      if (Hosts.ruleFor(name, port) == Hosts.Rule.KEEP && leadsTo(name, host)) {
        return true;
      }
    }
    return OPENED.stream().anyMatch(each -> each.port() == port && leadsTo(each.host(), host));
  }

  /** `host` is an IP address, unless the caller has not looked its name up yet. */
  private static boolean leadsTo(String name, String host) {
    try {
      return name.equalsIgnoreCase(host)
          || Arrays.stream(InetAddress.getAllByName(name))
              .anyMatch(address -> address.getHostAddress().equals(host));
    } catch (UnknownHostException e) {
      return false;
    }
  }
}
