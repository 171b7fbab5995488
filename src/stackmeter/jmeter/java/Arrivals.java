package stackmeter;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.jmeter.threads.JMeterVariables;

/** Lets one waiting user through the barrier each time that an iteration falls due. */
final class Arrivals {
  private record Arrival(int number, long dueNanos) {}

  private static final Arrival NO_MORE = new Arrival(-1, 0);

  // An unfair queue picks the user that finished last, so few connections are opened or go stale.
  private final List<SynchronousQueue<Arrival>> due = new ArrayList<>(); // by thread group
  private final double[] weights;
  private final Semaphore iterationsEnded = new Semaphore(0);
  private final Share share;
  private final int iterations;
  private final double gapNanos;
  private final long patienceNanos;

  Arrivals(Map<String, String> order, Share share, double[] weights) {
    this.share = share;
    this.weights = weights;
    Arrays.stream(weights).forEach(group -> due.add(new SynchronousQueue<>(false)));
    iterations = share.of(Integer.parseInt(order.get("iterations")));
    gapNanos = 1e9 / Double.parseDouble(order.get("rate"));
    patienceNanos = (long) (1e9 * Double.parseDouble(order.get("patience")));
  }

  /** Returns how many iterations were never sent, because no user was free for too long. */
  int dispatch(List<Integer> users, BooleanSupplier abandoned) throws InterruptedException {
    long began = System.nanoTime();
    int sent = 0;
    int[] counts = new int[weights.length];
    while (sent < iterations && !abandoned.getAsBoolean()) {
      int number = share.number(sent);
      int group = Roster.neediest(weights, counts);
      counts[group]++;
      if (!hand(group, new Arrival(number, began + (long) (number * gapNanos)))) {
        break;
      }
      sent++;
    }
    // Waking every user takes CPU, so it waits until nothing is being timed.
    iterationsEnded.acquire(sent);
    for (int group = 0; group < users.size(); group++) {
      for (int user = 0; user < users.get(group); user++) {
        due.get(group).put(NO_MORE);
      }
    }
    return iterations - sent;
  }

  /** Holds a user until it has an iteration to send, and notes for its samples how late that is. */
  boolean await(int group, JMeterVariables variables) throws InterruptedException {
    Arrival arrival = due.get(group).take();
    if (arrival == NO_MORE) {
      return false;
    }
    double lateMillis = (System.nanoTime() - arrival.dueNanos()) / 1e6;
    variables.put("stackmeter_arrival", Integer.toString(arrival.number()));
    variables.put("stackmeter_late", Double.toString(lateMillis));
    return true;
  }

  void iterationEnded() {
    iterationsEnded.release();
  }

  private boolean hand(int group, Arrival arrival) throws InterruptedException {
    long early = arrival.dueNanos() - System.nanoTime();
    while (early > 0) {
      LockSupport.parkNanos(early);
      early = arrival.dueNanos() - System.nanoTime();
    }
    return -early < patienceNanos
        && due.get(group).offer(arrival, patienceNanos + early, NANOSECONDS);
  }
}
