package stackmeter;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import org.apache.jmeter.samplers.SampleResult;

/** This JMeter's share of one trial: its users gather, start together, and are waited for. */
final class Trial {
  private static volatile Trial current;

  private final Share share;
  private final Targets.Turn turn;
  private final int allUsers;
  private final int allIterations;
  private final boolean disconnects;
  private final boolean verifies;
  private final Arrivals arrivals; // null when each user sends a share as fast as it can
  private final Slices slices; // null when it runs whole
  private final Answers answers;
  private final Rendezvous.Groups groups;
  private final Map<Object, Object> shared = new ConcurrentHashMap<>();
  private final CountDownLatch gathered;
  private final CountDownLatch started = new CountDownLatch(1);
  private final CountDownLatch finished;
  private volatile long startNanos;
  private volatile long lastSuccessMillis;
  private volatile boolean abandoned;
  private int unsent;

  Trial(Map<String, String> order, Share share, Targets.Turn turn) {
    this.share = share;
    this.turn = turn;
    allUsers = Integer.parseInt(order.get("users"));
    allIterations = Integer.parseInt(order.get("iterations"));
    disconnects = Boolean.parseBoolean(order.get("disconnect"));
    verifies = Boolean.parseBoolean(order.get("verify"));
    arrivals = order.containsKey("rate") ? new Arrivals(order, share) : null;
    slices =
        order.containsKey("slices")
            ? new Slices(Integer.parseInt(order.get("slices")), allIterations)
            : null;
    answers = new Answers(Boolean.parseBoolean(order.get("exchanges")));
    groups = new Rendezvous.Groups(users());
    gathered = new CountDownLatch(users());
    finished = new CountDownLatch(users());
  }

  static Trial toDisconnect(int users) {
    var order = Map.of("users", Integer.toString(users), "iterations", "0", "disconnect", "true");
    return new Trial(order, new Share(0, 1), null);
  }

  /**
   * The trial, or the slice of one, that was ordered last. Only its users are not at the barrier.
   */
  static Trial current() {
    return current;
  }

  void becomeCurrent() {
    current = this;
  }

  Share share() {
    return share;
  }

  Targets.Turn turn() {
    return turn;
  }

  int users() {
    return share.of(allUsers);
  }

  int allUsers() {
    return allUsers;
  }

  /** How much of the load this JMeter sends, from 0 to 1. */
  double part() {
    return (double) users() / allUsers;
  }

  boolean verifies() {
    return verifies;
  }

  Rendezvous.Groups groups() {
    return groups;
  }

  long nanosSinceStart() {
    return System.nanoTime() - startNanos;
  }

  /** The one thing of its type that the users share for as long as the trial lasts. */
  <T> T shared(Class<T> type, Supplier<T> make) {
    return type.cast(shared.computeIfAbsent(type, key -> make.get()));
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

  Slices slices() {
    return slices;
  }

  int unsent() {
    return unsent;
  }

  Answers answers() {
    return answers;
  }

  /** The first users take the remainder, so that the shares add up to the iterations exactly. */
  int shareOf(int user) {
    return new Share(share.number(user), allUsers).of(allIterations);
  }

  void awaitStart() throws InterruptedException {
    gathered.countDown();
    if (arrivals == null && slices == null) {
      started.await();
    }
  }

  void iterationEnded() {
    if (arrivals != null) {
      arrivals.iterationEnded();
    } else if (slices != null) {
      slices.iterationEnded();
    }
  }

  void leave() {
    groups.oneStopped();
    finished.countDown();
  }

  void gather() throws InterruptedException {
    gathered.await();
  }

  void run() throws InterruptedException {
    startNanos = System.nanoTime();
    started.countDown();
    if (arrivals != null) {
      unsent = arrivals.dispatch(users(), this::isAbandoned);
    }
    finished.await();
  }

  Map<String, Object> runSlice() throws InterruptedException {
    Map<String, Object> timing = slices.runNext();
    if (slices.areOver()) {
      finished.await();
    }
    return timing;
  }

  /** Gives up once a request has timed out and no other succeeded while it waited. */
  void observe(SampleResult sample) {
    if (sample.isSuccessful()) {
      lastSuccessMillis = sample.getEndTime();
    } else if (sample.getResponseCode().endsWith("TimeoutException")
        && lastSuccessMillis <= sample.getStartTime()) {
      abandoned = true;
      if (slices != null) {
        slices.abandon();
      }
    }
  }
}
