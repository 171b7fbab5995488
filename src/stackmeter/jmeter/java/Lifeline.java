package stackmeter;

import java.io.IOException;
import java.io.OutputStream;

/** Ends JMeter when the driver is gone, however it went: its pipe to JMeter's input closes. */
final class Lifeline {
  private Lifeline() {}

  static void hold() {
    inBackground("stackmeter lifeline", Lifeline::exitOnceInputCloses);
  }

  static void inBackground(String name, Runnable work) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    thread.start();
  }

  static void exit(String reason) {
    exit(1, reason);
  }

  /** Only the first caller gives its reason: the rest wait here for the exit. */
  static synchronized void exit(int status, String reason) {
    System.out.println(reason);
    System.exit(status);
  }

  private static void exitOnceInputCloses() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
      exit("The driver has finished with this plan.");
    } catch (IOException e) {
      exit("The driver is gone: " + e);
    }
  }
}
