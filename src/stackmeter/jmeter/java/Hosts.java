package stackmeter;

import java.net.MalformedURLException;
import java.net.URL;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.jmeter.protocol.http.sampler.HTTPSamplerProxy;
import org.apache.jmeter.samplers.Sampler;
import org.apache.jmeter.testelement.ThreadListener;
import org.apache.jmeter.testelement.property.JMeterProperty;
import org.apache.jmeter.testelement.property.MultiProperty;
import org.apache.jmeter.threads.JMeterContextService;
import org.apache.jmeter.util.JMeterUtils;
import org.apache.jorphan.collections.SearchByClass;

/**
 * What to do with each address that turns up while a plan runs. addressing.py has dealt with those
 * that can be read from the plan, and writes the rules.
 */
public final class Hosts extends Element implements ThreadListener {
  private static final long serialVersionUID = 1L;
  private static final Set<String> LOOPBACK = Set.of("localhost", "127.0.0.1", "[::1]");
  private static final int MOST_STRAYS = 100;
  private static final Map<String, Map<String, String>> STRAYS = new ConcurrentHashMap<>();

  private static volatile Map<String, Rule> rules = Map.of();

  enum Rule {
    TARGET,
    SKIP,
    KEEP,
    UNLISTED
  }

  @Override
  public void testStarted() {
    Map<String, Rule> given = new HashMap<>();
    for (JMeterProperty rule : (MultiProperty) getProperty("rules")) {
      given.put(rule.getName(), Rule.valueOf(rule.getStringValue().toUpperCase(Locale.ROOT)));
    }
    rules = given;
    // Each request is sent once, whatever the plan asks for. The client must read that before it
    // could see a target's own properties.
    JMeterUtils.setProperty("httpclient4.retrycount", "0");
    Client.load();
    Firewall.install();
  }

  /** All at once, since nothing is told when a plugin runs a sampler in a thread of its own. */
  @Override
  public void threadStarted() {
    var search = new SearchByClass<>(HTTPSamplerProxy.class);
    JMeterContextService.getContext().getThread().getTestTree().traverse(search);
    search.getSearchResults().forEach(Client::giveTo);
  }

  @Override
  public void threadFinished() {}

  static Map<String, Rule> rules() {
    return rules;
  }

  static Rule ruleFor(URL url) {
    return ruleFor(url.getHost(), portOf(url));
  }

  /** A rule with no port holds for all the ports that have none of their own. */
  static Rule ruleFor(String host, int port) {
    String name = host.toLowerCase(Locale.ROOT);
    return rules.getOrDefault(name + ":" + port, rules.getOrDefault(name, Rule.UNLISTED));
  }

  /** The target whose turn it is. Another target's address is as foreign as any. */
  static boolean isTarget(URL url) {
    String host = JMeterUtils.getPropDefault("host", "localhost");
    return portOf(url) == targetPort()
        && (url.getHost().equalsIgnoreCase(host)
            || (LOOPBACK.contains(host) && LOOPBACK.contains(url.getHost())));
  }

  static int targetPort() {
    return Integer.parseInt(JMeterUtils.getProperty("port"));
  }

  static URL atTarget(String file) throws MalformedURLException {
    String protocol = JMeterUtils.getPropDefault("protocol", "http");
    int port = targetPort() == (protocol.equals("https") ? 443 : 80) ? -1 : targetPort();
    return url(protocol, JMeterUtils.getProperty("host"), port, file);
  }

  /** Unlike a URI, it takes any text for its path. */
  @SuppressWarnings("deprecation")
  static URL url(String protocol, String host, int port, String file) throws MalformedURLException {
    return new URL(protocol, host, port, file);
  }

  /** Notes that something was not sent, and returns why. `Stray` in generator.py has the fields. */
  static String refuse(String host, int port, String kind) {
    String address = host.toLowerCase(Locale.ROOT) + (port == 80 || port == 443 ? "" : ":" + port);
    Sampler sampler = JMeterContextService.getContext().getCurrentSampler();
    if (STRAYS.size() < MOST_STRAYS) {
      String label = sampler == null ? "" : sampler.getName();
      STRAYS.putIfAbsent(kind + address, Map.of("address", address, "kind", kind, "label", label));
    }
    return "Not sent, because " + address + " is neither the target nor marked keep";
  }

  static List<Map<String, String>> takeStrays() {
    var strays = new ArrayList<>(STRAYS.values());
    STRAYS.clear();
    return strays;
  }

  static int portOf(URL url) {
    return url.getPort() < 0 ? url.getDefaultPort() : url.getPort();
  }
}
