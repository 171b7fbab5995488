package stackmeter;

import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import net.minidev.json.JSONValue;
import org.apache.jmeter.control.TransactionController;
import org.apache.jmeter.protocol.http.sampler.HTTPSampleResult;
import org.apache.jmeter.reporters.ResultCollector;
import org.apache.jmeter.sampler.DebugSampler;
import org.apache.jmeter.samplers.SampleEvent;
import org.apache.jmeter.samplers.SampleMonitor;
import org.apache.jmeter.samplers.SampleResult;
import org.apache.jmeter.samplers.SampleSaveConfiguration;
import org.apache.jmeter.samplers.Sampler;
import org.apache.jmeter.services.FileServer;
import org.apache.jmeter.threads.JMeterContextService;
import org.apache.jmeter.util.JMeterUtils;

/**
 * JMeter's own result writer, flushed after each trial instead of after each sample. It adds two
 * columns in microseconds: how long after its time stamp a sample began, and how long it took.
 */
public final class Recorder extends ResultCollector implements SampleMonitor {
  private static final long serialVersionUID = 1L;
  private static final int CANNOT_WRITE = 74; // an exit status that the driver knows
  private static final String FINE_COLUMNS = "offset_us,elapsed_us"; // see samples/recorded.py

  private static volatile Recorder running;

  // Those of a plan that runs unchanged, as one trial.
  private static final Answers ANSWERS = new Answers(false, false);

  /** JMeter writes further columns only as sample variables. Ours come before any others. */
  private static final class FinelyTimed extends SampleEvent {
    private static final long serialVersionUID = 1L;

    private final SampleEvent event;
    private final transient Stopwatch.Span span;

    FinelyTimed(SampleEvent event, Stopwatch.Span span) {
      super(event.getResult(), event.getThreadGroup());
      this.event = event;
      this.span = span;
    }

    @Override
    public String getVarValue(int column) {
      return switch (column) {
        case 0 -> span == null ? "" : Long.toString(offsetMicros());
        case 1 -> span == null ? "" : Long.toString(span.nanos() / 1000);
        default -> event.getVarValue(column);
      };
    }

    private long offsetMicros() {
      return span.epochNanos() / 1000 - getResult().getTimeStamp() * 1000;
    }
  }

  static {
    usePlansFolder(); // before the plan's variables are worked out, since they may ask for it
  }

  static void flush() {
    running.requireWritten();
  }

  @Override
  public void testStarted(String host) {
    Lifeline.hold();
    PlanErrors.watch();
    usePlansFolder(); // a worker is told of it only after the plan has been loaded
    setFilename(JMeterUtils.getProperty("stackmeter.results"));
    setSaveConfig(columns());
    addFineColumns();
    running = this;
    super.testStarted(host);
  }

  @Override
  public void testEnded(String host) {
    requireWritten();
    try {
      Files.writeString(Path.of(getFilename() + ".json"), JSONValue.toJSONString(ANSWERS.fields()));
    } catch (IOException e) {
      Lifeline.exit(CANNOT_WRITE, "The answers could not be written.");
    }
    super.testEnded(host);
  }

  @Override
  public void sampleStarting(Sampler sampler) {
    Stopwatch.ofThisThread().samplerStarts();
  }

  @Override
  public void sampleEnded(Sampler sampler) {
    Stopwatch.ofThisThread().samplerEnds();
  }

  @Override
  public void sampleOccurred(SampleEvent event) {
    SampleResult sample = event.getResult();
    Sampler sampler = JMeterContextService.getContext().getCurrentSampler();
    boolean request = !TransactionController.isFromTransactionController(sample);
    if (request && sentNothing(sample, sampler)) {
      return;
    }
    Trial trial = Trial.current();
    Answers answers = trial == null ? ANSWERS : trial.answers();
    if (request && Client.wasKept(sampler)) {
      answers.keepExchange(sample, sampler);
      return;
    }
    if (trial != null) {
      sample.setGroupThreads(trial.users());
      sample.setAllThreads(trial.users()); // JMeter counts every target's, waiting or not
      trial.observe(sample);
    }
    Stopwatch watch = Stopwatch.ofThisThread();
    super.sampleOccurred(
        new FinelyTimed(event, request ? watch.spanOf(sample) : watch.lastTransaction()));
    if (request) {
      answers.add(sample, sampler);
    }
  }

  /** scripts.py marks the scripts whose text sends nothing. A result may still say otherwise. */
  private static boolean sentNothing(SampleResult sample, Sampler sampler) {
    if (sample instanceof HTTPSampleResult || sampler == null || !sample.isSuccessful()) {
      return false;
    }
    return sampler instanceof DebugSampler
        || (sampler.getPropertyAsBoolean("stackmeter.sends_nothing")
            && sample.getSentBytes() == 0
            && sample.getURL() == null
            && sample.getSubResults().length == 0);
  }

  /** Flushes. JMeter's writer swallows errors, so a full disk would only lose samples. */
  private void requireWritten() {
    Object writer = Private.get(Private.field(ResultCollector.class, "out"), this);
    if (!(writer instanceof PrintWriter out) || out.checkError()) {
      Lifeline.exit(CANNOT_WRITE, "The samples could not be written.");
    }
  }

  /** No URLs, headers or bodies: they cost time, and may hold secrets. No sub-results either. */
  private static SampleSaveConfiguration columns() {
    var columns = new SampleSaveConfiguration(false);
    columns.setDefaultDelimiter();
    columns.setDefaultTimeStampFormat();
    columns.setFieldNames(true);
    columns.setTimestamp(true);
    columns.setTime(true);
    columns.setLabel(true);
    columns.setCode(true);
    columns.setMessage(true);
    columns.setThreadName(true);
    columns.setSuccess(true);
    columns.setAssertionResultsFailureMessage(true);
    columns.setBytes(true);
    columns.setThreadCounts(true);
    columns.setLatency(true);
    columns.setConnectTime(true);
    return columns;
  }

  private static void addFineColumns() {
    String others = JMeterUtils.getPropDefault(SampleEvent.SAMPLE_VARIABLES, "");
    JMeterUtils.setProperty(SampleEvent.SAMPLE_VARIABLES, FINE_COLUMNS + "," + others);
    SampleEvent.initSampleVariables();
  }

  /** The wrapped plan is saved elsewhere, but its data files lie beside the original. */
  private static void usePlansFolder() {
    String folder = JMeterUtils.getProperty("stackmeter.folder");
    if (folder != null) {
      FileServer.getFileServer().setBase(new File(folder));
    }
  }
}
