package stackmeter;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.jmeter.save.CSVSaveService;

/** A CSV file as data_sets.py left it, in which any row is found at once. */
final class DataFile {
  private final ByteBuffer bytes;
  private final int[] lineStarts; // and the end of the last line
  private final Map<String, Sequence> places = new ConcurrentHashMap<>();

  DataFile(File file) {
    try (FileChannel channel = FileChannel.open(file.toPath())) {
      bytes = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    IntStream.Builder starts = IntStream.builder().add(0);
    boolean quoted = false;
    for (int at = 0; at < bytes.limit(); at++) {
      quoted ^= bytes.get(at) == '"';
      if (bytes.get(at) == '\n' && !quoted) {
        starts.add(at + 1);
      }
    }
    lineStarts = starts.build().toArray();
  }

  int lines() {
    return lineStarts.length - 1;
  }

  /** As in JMeter, elements with the same file and sharing mode have one place in it. */
  Sequence place(String sharingMode) {
    return places.computeIfAbsent(sharingMode, mode -> new Sequence());
  }

  String[] line(int number) {
    byte[] line = new byte[lineStarts[number + 1] - lineStarts[number]];
    bytes.get(lineStarts[number], line);
    String text = new String(line, 0, line.length - 1, UTF_8);
    try {
      return text.contains("\"")
          ? CSVSaveService.csvSplitString(text + "\n", ',')
          : text.split(",", -1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
