package stackmeter;

import java.util.concurrent.Semaphore;

/**
 * Lets a trial's iterations through a slice at a time, so that other targets can have theirs in
 * between. A slice has no share for each user. It admits whoever is ready, as the whole trial
 * would, and ends when the last iteration that it admitted has.
 */
final class Slices {
  private final int count;
  private final int iterations;
  private final Semaphore ended = new Semaphore(0);
  private int opened;
  private int size;
  private int admitted;
  private int inFlight;
  private long firstAdmitted;
  private long lastEnded;
  private boolean abandoned;

  Slices(int count, int iterations) {
    this.count = count;
    this.iterations = iterations;
  }

  /** Runs the next slice, and gives its seconds. */
  double runNext() throws InterruptedException {
    synchronized (this) {
      size = new Share(opened++, count).of(iterations);
      admitted = 0;
      notifyAll();
    }
    ended.acquire();
    synchronized (this) {
      return (lastEnded - firstAdmitted) / 1e9;
    }
  }

  synchronized boolean areOver() {
    return abandoned || opened == count;
  }

  /** Waits for a place in a slice. False means that there will be none. */
  synchronized boolean await() throws InterruptedException {
    while (admitted == size && !abandoned) {
      wait();
    }
    if (abandoned) {
      return false;
    }
    if (admitted++ == 0) {
      firstAdmitted = System.nanoTime();
    }
    inFlight++;
    return true;
  }

  synchronized void iterationEnded() {
    if (--inFlight == 0 && (admitted == size || abandoned)) {
      lastEnded = System.nanoTime();
      ended.release();
    }
  }

  /** Call it during an iteration, whose end then ends the slice. */
  synchronized void abandon() {
    abandoned = true;
    notifyAll();
  }
}
