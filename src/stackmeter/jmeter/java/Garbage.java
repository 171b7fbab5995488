package stackmeter;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryUsage;

/** Moves the next collection out of a trial, where its pause would be a tenth of the time. */
final class Garbage {
  private static final int FILLER_BYTES = 1 << 20;

  // Written to a field so that the compiler cannot leave the allocation out.
  private static volatile byte[] filler;

  private static long keptBytes; // by the last full collection

  private Garbage() {}

  /** Java has no call for a young collection alone, and a full one takes far longer. */
  static void collectIfDue() {
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      MemoryUsage usage = pool.getUsage();
      long free = usage.getCommitted() - usage.getUsed();
      // The users of earlier starts fill the old generation.
      long tenth = usage.getCommitted() / 10;
      if (pool.getName().equals("Tenured Gen")
          && free < 3 * tenth
          && usage.getUsed() > keptBytes + tenth) {
        System.gc();
        keptBytes = pool.getUsage().getUsed();
        return;
      }
      if (pool.getName().equals("Eden Space") && free < usage.getUsed()) {
        for (long filled = 0; filled <= free; filled += filler.length) {
          filler = new byte[FILLER_BYTES];
        }
      }
    }
  }
}
