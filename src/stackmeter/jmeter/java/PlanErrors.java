package stackmeter;

import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.jmeter.samplers.Sampler;
import org.apache.jmeter.threads.JMeterContextService;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.Property;

/**
 * Catches the errors that JMeter only logs. After a script's it sends the request all the same, and
 * after a sampler's it goes on to the next, with no sample to show for it.
 */
final class PlanErrors extends AbstractAppender {
  private static final Pattern SCRIPTS = Pattern.compile("JSR223|BeanShell|Groovy|Jexl|JavaScript");
  private static final AtomicReference<String> OF_SCRIPT = new AtomicReference<>();
  private static final AtomicReference<String> OF_SAMPLER = new AtomicReference<>();

  private PlanErrors() {
    super("stackmeter", null, null, true, Property.EMPTY_ARRAY);
  }

  static void watch() {
    var watcher = new PlanErrors();
    watcher.start();
    ((Logger) LogManager.getRootLogger()).addAppender(watcher);
  }

  /** The first since the last call, or null. */
  static String takeOfScript() {
    return OF_SCRIPT.getAndSet(null);
  }

  /** The first since the last call, or null. */
  static String takeOfSampler() {
    return OF_SAMPLER.getAndSet(null);
  }

  static boolean anyOfSampler() {
    return OF_SAMPLER.get() != null;
  }

  @Override
  public void append(LogEvent event) {
    String message = event.getMessage().getFormattedMessage();
    Throwable thrown = event.getThrown();
    if (thrown != null && message.startsWith("Error while processing sampler")) {
      OF_SAMPLER.compareAndSet(null, place() + ExceptionUtils.getRootCauseMessage(thrown));
    } else if (OF_SCRIPT.get() == null
        && SCRIPTS.matcher(event.getLoggerName()).find()
        && (thrown != null || message.startsWith("Error invoking bsh"))) {
      String why = thrown == null ? "" : ": " + thrown.getMessage();
      OF_SCRIPT.compareAndSet(null, place() + message + why);
    }
  }

  private static String place() {
    Sampler sampler = JMeterContextService.getContext().getCurrentSampler();
    return sampler == null ? "" : "At '" + sampler.getName() + "': ";
  }
}
