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
import java.util.HashMap;
import java.util.Map;
import net.minidev.json.JSONValue;
import org.apache.jmeter.samplers.SampleResult;
import org.apache.jmeter.util.JMeterUtils;

/**
 * JMeter's end of the connection to the Python driver. For each trial the driver sends an order,
 * hears that the users are at the barrier, reads its counters, sends a line to start them, and
 * hears the outcome. Trials in slices are all ordered first, and then started a slice at a time.
 * The driver may ask for the time or have connections closed between trials. Its messages are
 * form-encoded lines, and each reply is a line of JSON.
 */
final class Driver {
  private final Targets targets;
  private final Map<String, Trial> sliced = new HashMap<>(); // under way, by target

  Driver(Targets targets) {
    this.targets = targets;
  }

  void connect() {
    Watchdog.expect(Watchdog.Progress.NONE);
    Lifeline.inBackground("stackmeter driver", this::serve);
  }

  private void serve() {
    try (Socket socket = new Socket(Proxy.NO_PROXY)) {
      int port = Integer.parseInt(JMeterUtils.getProperty("stackmeter.port"));
      socket.connect(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), port));
      socket.setTcpNoDelay(true);
      var orders = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
      var replies = new PrintWriter(socket.getOutputStream(), true, UTF_8);
      replies.println(JMeterUtils.getProperty("stackmeter.token"));
      for (String order = orders.readLine(); order != null; order = orders.readLine()) {
        replies.println(JSONValue.toJSONString(answer(decode(order))));
      }
    } catch (IOException | InterruptedException e) {
      Lifeline.exit("The connection to the driver broke: " + e);
    } catch (OutOfMemoryError e) {
      Lifeline.exit(
          "There is no room for every target's users (%s). Lower comparison.users, or raise "
                  .formatted(e.getMessage())
              + "modules.jmeter.memory-xmx or the limit on threads that `stackmeter doctor`"
              + " shows.");
    } catch (RuntimeException e) {
      Lifeline.exit("The users could not be made ready: " + e);
    }
  }

  private Map<String, Object> answer(Map<String, String> message) throws InterruptedException {
    switch (message.get("do")) {
      case "gather":
        gather(message);
        return Map.of("cores", Runtime.getRuntime().availableProcessors());
      case "run":
        return run(Trial.current());
      case "slice":
        return runSlice(message.get("target"));
      case "step":
        return step(Trial.current());
      case "disconnect":
        targets.disconnect();
        return Map.of();
      default:
        return Map.of("millis", new SampleResult().currentTimeInMillis());
    }
  }

  private void gather(Map<String, String> order) throws InterruptedException {
    var trial = new Trial(order, Share.ofThisJMeter(), targets.turnOf(order));
    trial.becomeCurrent();
    trial.turn().users().gather(trial);
    if (trial.slices() != null) {
      sliced.put(order.get("target"), trial);
    }
    Garbage.collectIfDue();
  }

  private static Map<String, Object> run(Trial trial) throws InterruptedException {
    Watchdog.expect(Watchdog.Progress.ITERATIONS);
    trial.run();
    Watchdog.expect(Watchdog.Progress.NONE);
    trial.turn().users().dismissVisitors();
    Recorder.flush();
    return outcomeOf(trial);
  }

  private Map<String, Object> runSlice(String target) throws InterruptedException {
    Trial trial = sliced.get(target);
    targets.turnTo(trial.turn().users());
    trial.becomeCurrent();
    Garbage.collectIfDue();
    Watchdog.expect(Watchdog.Progress.ITERATIONS);
    double seconds = trial.runSlice();
    Watchdog.expect(Watchdog.Progress.NONE);
    Recorder.flush();
    return trial.slices().areOver()
        ? Map.of("seconds", seconds, "outcome", outcomeOf(sliced.remove(target)))
        : Map.of("seconds", seconds);
  }

  private static Map<String, Object> step(Trial trial) throws InterruptedException {
    Watchdog.expect(Watchdog.Progress.ITERATIONS);
    boolean held = trial.steps().next(trial);
    Watchdog.expect(Watchdog.Progress.NONE);
    Recorder.flush();
    return held ? Map.of() : Map.of("labels", trial.steps().labels());
  }

  private static Map<String, Object> outcomeOf(Trial trial) {
    Map<String, Object> outcome = trial.answers().fields();
    outcome.put("abandoned", trial.isAbandoned());
    outcome.put("unsent", trial.unsent());
    return outcome;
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
