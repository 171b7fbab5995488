package stackmeter;

import java.io.File;
import java.io.PrintWriter;
import java.lang.reflect.Field;
import org.apache.jmeter.reporters.ResultCollector;
import org.apache.jmeter.samplers.SampleEvent;
import org.apache.jmeter.samplers.SampleSaveConfiguration;
import org.apache.jmeter.services.FileServer;
import org.apache.jmeter.util.JMeterUtils;

/** JMeter's own result writer, flushed after each trial instead of after each sample. */
public final class Recorder extends ResultCollector {
  private static final long serialVersionUID = 1L;
  private static final int CANNOT_WRITE = 74; // an exit status that the driver knows

  private static volatile Recorder running;
  private static volatile Trial current;

  /** Runs a gathered trial, and returns once all its samples are in the file. */
  static void record(Trial trial) throws InterruptedException {
    current = trial;
    trial.run();
    running.requireWritten();
  }

  @Override
  public void testStarted(String host) {
    Lifeline.hold();
    // The wrapped plan is saved elsewhere, but its data files lie beside the original.
    FileServer.getFileServer().setBase(new File(JMeterUtils.getProperty("stackmeter.folder")));
    setFilename(JMeterUtils.getProperty("stackmeter.results"));
    setSaveConfig(columns());
    running = this;
    super.testStarted(host);
  }

  @Override
  public void testEnded(String host) {
    requireWritten();
    super.testEnded(host);
  }

  @Override
  public void sampleOccurred(SampleEvent event) {
    super.sampleOccurred(event);
    Trial trial = current;
    if (trial != null) {
      trial.observe(event.getResult());
    }
  }

  /** Flushes. JMeter's writer swallows errors, so a full disk would only lose samples. */
  private void requireWritten() {
    try {
      Field writer = ResultCollector.class.getDeclaredField("out");
      writer.setAccessible(true);
      if (!(writer.get(this) instanceof PrintWriter out) || out.checkError()) {
        Lifeline.exit(CANNOT_WRITE, "The samples could not be written.");
      }
    } catch (ReflectiveOperationException e) {
      Lifeline.exit("This is not the JMeter that stackmeter was made for: " + e);
    }
  }

  /** No URLs, headers or bodies: they cost time, and may hold secrets. */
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
}
