package stackmeter;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.IdentityHashMap;
import java.util.Map;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedStackTrace;
import jdk.jfr.consumer.RecordingFile;

/** Prints a line for each sample of some flight recordings. `jfr print` is many times slower. */
public final class FlightSamples {
  private FlightSamples() {}

  /** A line has the time in milliseconds, and then each frame's class, method and line. */
  public static void main(String[] files) throws IOException {
    Map<RecordedStackTrace, String> known = new IdentityHashMap<>();
    try (var out = new PrintWriter(System.out, false, StandardCharsets.UTF_8)) {
      for (String file : files) {
        try (var recording = new RecordingFile(Path.of(file))) {
          while (recording.hasMoreEvents()) {
            RecordedEvent event = recording.readEvent();
            boolean isSample = "jdk.ExecutionSample".equals(event.getEventType().getName());
            if (isSample && event.getStackTrace() != null) {
              out.print(event.getStartTime().toEpochMilli());
              out.println(known.computeIfAbsent(event.getStackTrace(), FlightSamples::text));
            }
          }
        }
      }
    }
  }

  private static String text(RecordedStackTrace stack) {
    var text = new StringBuilder();
    for (RecordedFrame frame : stack.getFrames()) {
      text.append('\t').append(frame.getMethod().getType().getName());
      text.append(';').append(frame.getMethod().getName());
      text.append(';').append(frame.getLineNumber());
    }
    return text.toString();
  }
}
