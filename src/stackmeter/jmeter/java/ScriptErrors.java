package stackmeter;

import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import org.apache.jmeter.samplers.Sampler;
import org.apache.jmeter.threads.JMeterContextService;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.Property;

/** Catches the first error of a script, which JMeter only logs before it sends the request. */
final class ScriptErrors extends AbstractAppender {
  private static final Pattern SCRIPTS = Pattern.compile("JSR223|BeanShell|Groovy|Jexl|JavaScript");
  private static final AtomicReference<String> FIRST = new AtomicReference<>();

  private ScriptErrors() {
    super("stackmeter", null, null, true, Property.EMPTY_ARRAY);
  }

  static void watch() {
    var watcher = new ScriptErrors();
    watcher.start();
    ((Logger) LogManager.getRootLogger()).addAppender(watcher);
  }

  /** Null if there was none since the last call. */
  static String take() {
    return FIRST.getAndSet(null);
  }

  @Override
  public void append(LogEvent event) {
    if (FIRST.get() != null || !SCRIPTS.matcher(event.getLoggerName()).find()) {
      return;
    }
    String message = event.getMessage().getFormattedMessage();
    Throwable thrown = event.getThrown();
    if (thrown != null || message.startsWith("Error invoking bsh")) {
      Sampler sampler = JMeterContextService.getContext().getCurrentSampler();
      String place = sampler == null ? "" : "At '" + sampler.getName() + "': ";
      FIRST.compareAndSet(
          null, place + message + (thrown == null ? "" : ": " + thrown.getMessage()));
    }
  }
}
