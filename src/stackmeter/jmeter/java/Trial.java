package stackmeter;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import net.minidev.json.JSONValue;
import org.apache.jmeter.samplers.SampleResult;
import org.apache.jmeter.samplers.Sampler;

/**
 * This JMeter's share of one trial: its users gather, start together, and are waited for. A plan's
 * setUp and tearDown groups run as trials of their own, whole in every JMeter.
 */
final class Trial {
  private static volatile Trial current;

  private final Share share;
  private final Targets.Turn turn;
  private final boolean load;
  private final List<Workload.Part> parts;
  private final int allUsers;
  private final Roster roster;
  private final int[] shares; // of all users, by number
  private final double seconds; // 0 when it ends by its count
  private final boolean disconnects;
  private final boolean verifies;
  private final Arrivals arrivals; // null when each user sends a share as fast as it can
  private final Slices slices; // null when it runs whole
  private final Steps steps; // null unless the driver looks at each request
  private final Answers answers;
  private final List<?> leftOut; // labels
  private final List<Group> groups = new ArrayList<>();
  private final Map<Object, Object> shared = new ConcurrentHashMap<>();
  private final CountDownLatch gathered;
  private final CountDownLatch started = new CountDownLatch(1);
  private volatile long startNanos;
  private volatile long lastSuccessMillis;
  private volatile boolean abandoned;
  private int unsent;

  /** This JMeter's users of one thread group. */
  private record Group(int users, CountDownLatch finished, Rendezvous.Groups waiting) {}

  Trial(Map<String, String> order, Share ofThisJMeter, Targets.Turn turn) {
    this.turn = turn;
    String stage = order.getOrDefault("stage", BarrierThreadGroup.LOAD);
    load = stage.equals(BarrierThreadGroup.LOAD);
    share = load ? ofThisJMeter : new Share(0, 1);
    parts = turn.users().parts(stage);
    allUsers =
        load
            ? Integer.parseInt(order.get("users"))
            : parts.stream().mapToInt(part -> part.group().users()).sum();
    roster = Roster.of(parts, allUsers);
    seconds = Double.parseDouble(order.getOrDefault("seconds", "0"));
    int iterations = Integer.parseInt(order.get("iterations"));
    shares = sharesOf(iterations);
    disconnects = Boolean.parseBoolean(order.get("disconnect"));
    verifies = Boolean.parseBoolean(order.get("verify"));
    double[] weights =
        parts.stream().mapToDouble(p -> (double) p.group().users() * p.group().loops()).toArray();
    arrivals = order.containsKey("rate") ? new Arrivals(order, share, weights) : null;
    slices =
        order.containsKey("slices")
            ? new Slices(Integer.parseInt(order.get("slices")), iterations)
            : null;
    steps = Boolean.parseBoolean(order.get("stepwise")) ? new Steps() : null;
    answers = new Answers(Boolean.parseBoolean(order.get("exchanges")), verifies || !load);
    leftOut = (List<?>) JSONValue.parse(order.getOrDefault("left_out", "[]"));
    int[] sizes = new int[parts.size()];
    for (int place = 0; place < users(); place++) {
      sizes[roster.groupOf(share.number(place))]++;
    }
    for (int size : sizes) {
      groups.add(new Group(size, new CountDownLatch(size), new Rendezvous.Groups(size)));
    }
    gathered = new CountDownLatch(users());
  }

  /** For the first `count` of this JMeter's users. */
  static Trial toDisconnect(Users users, int count) {
    Share share = Share.ofThisJMeter();
    String all = Integer.toString(count == 0 ? 0 : share.number(count - 1) + 1);
    var order = Map.of("users", all, "iterations", "0", "disconnect", "true");
    return new Trial(order, share, new Targets.Turn(users, null, false));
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

  boolean isLoad() {
    return load;
  }

  List<Workload.Part> parts() {
    return parts;
  }

  Roster roster() {
    return roster;
  }

  int users() {
    return share.of(allUsers);
  }

  int allUsers() {
    return allUsers;
  }

  int allUsersOf(BarrierThreadGroup group) {
    for (int index = 0; index < parts.size(); index++) {
      if (parts.get(index).group().index() == group.index()) {
        return roster.sizeOf(index);
      }
    }
    return 0;
  }

  /** How much of the load this JMeter sends, from 0 to 1. */
  double part() {
    return (double) users() / allUsers;
  }

  boolean verifies() {
    return verifies;
  }

  static boolean leavesOut(Sampler sampler) {
    return current != null
        && !current.leftOut.isEmpty()
        && current.leftOut.contains(sampler.getName());
  }

  /** The thread group of the calling user. A plugin's own threads count as the first. */
  static int callersGroup() {
    return Thread.currentThread() instanceof Users.User user ? user.group() : 0;
  }

  Rendezvous.Groups waiting() {
    return groups.get(callersGroup()).waiting();
  }

  long nanosSinceStart() {
    return System.nanoTime() - startNanos;
  }

  /** The one thing of its type that the users of a scope share for as long as the trial lasts. */
  <T> T shared(Class<T> type, int scope, Supplier<T> make) {
    return type.cast(shared.computeIfAbsent(List.of(type, scope), key -> make.get()));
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

  Steps steps() {
    return steps;
  }

  int unsent() {
    return unsent;
  }

  Answers answers() {
    return answers;
  }

  int shareOf(Users.User user) {
    return shares[user.number()];
  }

  /** Returns the time since the start after which that user begins no further iteration. */
  long awaitStart(Users.User user) throws InterruptedException {
    gathered.countDown();
    if (arrivals == null && slices == null) {
      started.await();
    }
    BarrierThreadGroup group = parts.get(user.group()).group();
    double limit = load ? seconds : group.seconds();
    if (!group.waitsItsTurn()) {
      return limit == 0 ? Long.MAX_VALUE : (long) (limit * 1e9);
    }
    for (Group earlier : groups.subList(0, user.group())) {
      earlier.finished().await();
    }
    double own = load ? limit / groups.size() : limit;
    return limit == 0 ? Long.MAX_VALUE : nanosSinceStart() + (long) (own * 1e9);
  }

  void iterationEnded() {
    if (arrivals != null) {
      arrivals.iterationEnded();
    } else if (slices != null) {
      slices.iterationEnded();
    }
  }

  void leave() {
    waiting().oneStopped();
    groups.get(callersGroup()).finished().countDown();
  }

  void gather() throws InterruptedException {
    gathered.await();
  }

  void run() throws InterruptedException {
    startNanos = System.nanoTime();
    started.countDown();
    if (arrivals != null) {
      unsent = arrivals.dispatch(groups.stream().map(Group::users).toList(), this::isAbandoned);
    }
    awaitAllUsers();
  }

  double runSlice() throws InterruptedException {
    double sliceSeconds = slices.runNext();
    if (slices.areOver()) {
      awaitAllUsers();
    }
    return sliceSeconds;
  }

  /** Gives up once a request has timed out and no other succeeded while it waited. */
  void observe(SampleResult sample) {
    if (steps != null) {
      steps.answered(sample);
    }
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

  private void awaitAllUsers() throws InterruptedException {
    for (Group group : groups) {
      group.finished().await();
    }
  }

  private int[] sharesOf(int iterations) {
    int[] loops = parts.stream().mapToInt(part -> seconds > 0 ? 1 : part.group().loops()).toArray();
    if (load) {
      return roster.shares(iterations, loops);
    }
    int[] own = new int[allUsers];
    Arrays.setAll(own, user -> loops[roster.groupOf(user)]);
    return own;
  }
}
