package stackmeter;

import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.apache.jmeter.samplers.SampleResult;

/** This JMeter's share of one trial: its users gather, start together, and are waited for. */
final class Trial {
  private final Share share;
  private final int allUsers;
  private final int allIterations;
  private final boolean disconnects;
  private final boolean keepsAnswers;
  private final Arrivals arrivals; // null when each user sends a share as fast as it can
  private final CountDownLatch gathered;
  private final CountDownLatch started = new CountDownLatch(1);
  private final CountDownLatch finished;
  private final StringBuffer answers = new StringBuffer();
  private volatile long lastSuccessMillis;
  private volatile boolean abandoned;
  private int unsent;

  Trial(Map<String, String> order, Share share) {
    this.share = share;
    allUsers = Integer.parseInt(order.get("users"));
    allIterations = Integer.parseInt(order.get("iterations"));
    disconnects = Boolean.parseBoolean(order.get("disconnect"));
    keepsAnswers = Boolean.parseBoolean(order.get("answers"));
    arrivals = order.containsKey("rate") ? new Arrivals(order, share) : null;
    gathered = new CountDownLatch(users());
    finished = new CountDownLatch(users());
  }

  int users() {
    return share.of(allUsers);
  }

  boolean disconnects() {
    return disconnects;
  }

  boolean isAbandoned() {
    return abandoned;
  }

  Arrivals arrivals() {
    return arrivals;
  }

  int unsent() {
    return unsent;
  }

  String answers() {
    return answers.toString();
  }

  /** The first users take the remainder, so that the shares add up to the iterations exactly. */
  int shareOf(int user) {
    return new Share(share.number(user), allUsers).of(allIterations);
  }

  void awaitStart() throws InterruptedException {
    gathered.countDown();
    if (arrivals == null) {
      started.await();
    }
  }

  void leave() {
    finished.countDown();
  }

  void gather() throws InterruptedException {
    gathered.await();
  }

  void run() throws InterruptedException {
    started.countDown();
    if (arrivals != null) {
      unsent = arrivals.dispatch(users(), this::isAbandoned);
    }
    finished.await();
  }

  /** Gives up once a request has timed out and no other succeeded while it waited. */
  void observe(SampleResult sample) {
    if (sample.isSuccessful()) {
      lastSuccessMillis = sample.getEndTime();
    } else if (sample.getResponseCode().endsWith("TimeoutException")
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
