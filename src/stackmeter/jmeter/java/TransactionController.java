package stackmeter;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.jmeter.samplers.SampleEvent;
import org.apache.jmeter.samplers.Sampler;

/** JMeter's Transaction Controller, which also tells the {@link Stopwatch} how long it took. */
public final class TransactionController extends org.apache.jmeter.control.TransactionController {
  private static final long serialVersionUID = 1L;

  private long start;
  private transient AtomicLong inSamplers; // a plugin may run them side by side
  private boolean sendsAny; // of its requests, which may all be left out
  private boolean leavesOutAny;

  @Override
  public Sampler next() {
    if (isFirst()) {
      inSamplers = new AtomicLong();
      sendsAny = false;
      leavesOutAny = false;
      start = System.nanoTime();
    }
    Sampler sampler = super.next();
    if (sampler != null) {
      boolean leftOut = Trial.leavesOut(sampler);
      leavesOutAny |= leftOut;
      sendsAny |= !leftOut;
    }
    return sampler;
  }

  @Override
  public void sampleOccurred(SampleEvent event) {
    super.sampleOccurred(event);
    if (inSamplers != null && !event.isTransactionSampleEvent()) {
      Stopwatch.Span span = Stopwatch.ofThisThread().spanOf(event.getResult());
      inSamplers.addAndGet(
          span == null ? TimeUnit.MILLISECONDS.toNanos(event.getResult().getTime()) : span.nanos());
    }
  }

  @Override
  protected void notifyListeners() {
    if (leavesOutAny && !sendsAny) {
      return;
    }
    long nanos = isIncludeTimers() ? System.nanoTime() - start : inSamplers.get();
    Stopwatch.ofThisThread().transactionEnds(new Stopwatch.Span(start, nanos));
    super.notifyListeners();
    Stopwatch.ofThisThread().transactionEnds(null);
  }
}
