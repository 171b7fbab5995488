package stackmeter;

import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.apache.jmeter.samplers.SampleResult;

/** One trial: its users gather, start together, and are waited for. */
final class Trial {
  /** JMeter's clock may read a timed-out request as a little shorter than its timeout. */
  private static final double TIMED_OUT_SHARE = 0.9;

  private final int users;
  private final int passes;
  private final long timeoutMillis;
  private final boolean disconnects;
  private final boolean keepsAnswers;
  private final CountDownLatch gathered;
  private final CountDownLatch started = new CountDownLatch(1);
  private final CountDownLatch finished;
  private final StringBuffer answers = new StringBuffer();
  private volatile long lastSuccessMillis;
  private volatile boolean abandoned;

  Trial(Map<String, String> order) {
    users = Integer.parseInt(order.get("users"));
    passes = Integer.parseInt(order.get("passes"));
    timeoutMillis = Long.parseLong(order.get("timeout"));
    disconnects = Boolean.parseBoolean(order.get("disconnect"));
    keepsAnswers = Boolean.parseBoolean(order.get("answers"));
    gathered = new CountDownLatch(users);
    finished = new CountDownLatch(users);
  }

  int users() {
    return users;
  }

  boolean disconnects() {
    return disconnects;
  }

  boolean isAbandoned() {
    return abandoned;
  }

  String answers() {
    return answers.toString();
  }

  /** The first users take the remainder, so that the shares add up to the passes exactly. */
  int shareOf(int user) {
    return (passes + users - 1 - user) / users;
  }

  void awaitStart() throws InterruptedException {
    gathered.countDown();
    started.await();
  }

  void leave() {
    finished.countDown();
  }

  void gather() throws InterruptedException {
    gathered.await();
  }

  void run() throws InterruptedException {
    started.countDown();
    finished.await();
  }

  /** Gives up once a request has timed out and no other succeeded while it waited. */
  void observe(SampleResult sample) {
    if (sample.isSuccessful()) {
      lastSuccessMillis = sample.getEndTime();
    } else if (sample.getTime() >= timeoutMillis * TIMED_OUT_SHARE
        && lastSuccessMillis <= sample.getStartTime()) {
      abandoned = true;
    }
    if (keepsAnswers) {
      byte[] body = sample.getResponseData();
      answers.append(
          "%s %d %08x\n".formatted(sample.getResponseCode(), body.length, Arrays.hashCode(body)));
    }
  }
}
