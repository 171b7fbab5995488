package stackmeter;

import org.apache.jmeter.protocol.http.sampler.HTTPSampleResult;
import org.apache.jmeter.samplers.SampleResult;

/** Times in nanoseconds what JMeter times in whole milliseconds. Each thread has its own. */
final class Stopwatch {
  private static final long MILLISECOND = 1_000_000;
  private static final ThreadLocal<Stopwatch> OWN = ThreadLocal.withInitial(Stopwatch::new);
  private static final long EPOCH_OFFSET =
      new SampleResult().currentTimeInMillis() * MILLISECOND - System.nanoTime();

  private long samplerStart;
  private long samplerEnd;
  private Span transaction; // the one that ended last

  /** The start is by {@link System#nanoTime}. */
  record Span(long start, long nanos) {
    long end() {
      return start + nanos;
    }

    long epochNanos() {
      return start + EPOCH_OFFSET;
    }

    private Span covering(Span other) {
      long first = Math.min(start, other.start);
      return new Span(first, Math.max(end(), other.end()) - first);
    }
  }

  /** Reads both clocks at the moments that JMeter chooses. */
  static final class Request extends Redirects.Answer {
    private static final long serialVersionUID = 1L;

    private long start;
    private long end;

    Request() {}

    /** A copy that keeps the time of the requests in `whole`, even if they are taken out of it. */
    Request(HTTPSampleResult whole) {
      super(whole);
      Span span = ofRequestsIn(whole);
      start = span.start();
      end = span.end();
    }

    @Override
    public void sampleStart() {
      super.sampleStart();
      start = System.nanoTime();
    }

    @Override
    public void sampleEnd() {
      end = System.nanoTime();
      super.sampleEnd();
    }
  }

  static Stopwatch ofThisThread() {
    return OWN.get();
  }

  void samplerStarts() {
    samplerStart = System.nanoTime();
  }

  void samplerEnds() {
    samplerEnd = System.nanoTime();
  }

  void transactionEnds(Span span) {
    transaction = span;
  }

  Span lastTransaction() {
    return transaction;
  }

  /**
   * Of the sampler that ran last. One that is not HTTP is timed from its call to its return. Null
   * if that is not the time that the sample states, as when a script has set its own.
   */
  Span spanOf(SampleResult sample) {
    Span span = ofRequestsIn(sample);
    if (span == null) {
      span = new Span(samplerStart, samplerEnd - samplerStart);
    }
    return Math.abs(span.nanos() - sample.getTime() * MILLISECOND) <= MILLISECOND * 1.1
        ? span
        : null;
  }

  /** With redirects or embedded resources, JMeter's sample is a copy that holds the requests. */
  private static Span ofRequestsIn(SampleResult sample) {
    Span all = sample instanceof Request own ? new Span(own.start, own.end - own.start) : null;
    for (SampleResult part : sample.getSubResults()) {
      Span span = ofRequestsIn(part);
      if (span != null) {
        all = all == null ? span : all.covering(span);
      }
    }
    return all;
  }
}
