package stackmeter;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import org.apache.jmeter.samplers.SampleResult;
import org.apache.jmeter.util.JMeterUtils;

/**
 * JMeter's end of the connection to the Python driver. For each trial the driver sends an order,
 * hears that the users are at the barrier, reads its counters, sends a line to start them, and
 * hears the outcome. Between trials it may ask for the time. Each message is one form-encoded line.
 */
final class Driver {
  private static final String PROPERTY = "property.";

  private static volatile List<BlockingQueue<Trial>> invitations;

  private Driver() {}

  static void connect(int users) {
    invitations =
        Stream.<BlockingQueue<Trial>>generate(LinkedBlockingQueue::new).limit(users).toList();
    Lifeline.inBackground("stackmeter driver", Driver::serve);
  }

  static BlockingQueue<Trial> invitationsFor(int user) {
    return invitations.get(user);
  }

  private static void serve() {
    try (Socket socket = new Socket(Proxy.NO_PROXY)) {
      int port = Integer.parseInt(JMeterUtils.getProperty("stackmeter.port"));
      socket.connect(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), port));
      socket.setTcpNoDelay(true);
      var orders = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
      var replies = new PrintWriter(socket.getOutputStream(), true, UTF_8);
      replies.println(JMeterUtils.getProperty("stackmeter.token"));
      for (String order = orders.readLine(); order != null; order = orders.readLine()) {
        if (order.startsWith("clock=")) {
          replies.println("millis=" + new SampleResult().currentTimeInMillis());
          continue;
        }
        Trial trial = gather(decode(order));
        replies.println("cores=" + Runtime.getRuntime().availableProcessors());
        if (orders.readLine() == null) {
          return;
        }
        Recorder.record(trial);
        replies.printf(
            "abandoned=%b&unsent=%d&answers=%s%n",
            trial.isAbandoned(), trial.unsent(), URLEncoder.encode(trial.answers(), UTF_8));
      }
    } catch (IOException | InterruptedException e) {
      Lifeline.exit("The connection to the driver broke: " + e);
    }
  }

  private static Trial gather(Map<String, String> order) throws InterruptedException {
    order.forEach(
        (key, value) -> {
          if (key.startsWith(PROPERTY)) {
            JMeterUtils.setProperty(key.substring(PROPERTY.length()), value);
          } else if (key.startsWith("unset.")) {
            JMeterUtils.getJMeterProperties().remove(value);
          }
        });
    Trial trial = new Trial(order, Share.ofThisJMeter());
    invitations.subList(0, trial.users()).forEach(user -> user.add(trial));
    trial.gather();
    Garbage.collectIfDue();
    return trial;
  }

  private static Map<String, String> decode(String line) {
    Map<String, String> fields = new HashMap<>();
    for (String field : line.split("&")) {
      String[] pair = field.split("=", 2);
      fields.put(URLDecoder.decode(pair[0], UTF_8), URLDecoder.decode(pair[1], UTF_8));
    }
    return fields;
  }
}
