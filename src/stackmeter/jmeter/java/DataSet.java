package stackmeter;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.jmeter.config.CSVDataSet;
import org.apache.jmeter.engine.event.LoopIterationEvent;
import org.apache.jmeter.engine.event.LoopIterationListener;
import org.apache.jmeter.engine.util.CompoundVariable;
import org.apache.jmeter.services.FileServer;
import org.apache.jmeter.testelement.AbstractTestElement;
import org.apache.jmeter.testelement.property.FunctionProperty;
import org.apache.jmeter.threads.JMeterVariables;
import org.apache.jmeter.util.JMeterUtils;
import org.apache.jorphan.util.JMeterStopThreadException;

/** Stands in for a CSV Data Set, and takes the row that its {@link Sequence} names. */
public final class DataSet extends AbstractTestElement implements LoopIterationListener {
  private static final long serialVersionUID = 1L;
  private static final String SHARING = "shareMode";
  private static final String EACH_USER = "shareMode.thread";
  private static final String EACH_GROUP = "shareMode.group";

  private transient Table table;
  private transient Sequence rows;
  private boolean eachUser;

  private record Table(DataFile file, List<String> names, int headerLines) {}

  /** For JMeter's copies. */
  public DataSet() {}

  DataSet(CSVDataSet original, Map<String, DataFile> files) {
    DataFile file =
        files.computeIfAbsent(
            original.getPropertyAsString("filename").trim(),
            name -> new DataFile(FileServer.getFileServer().getResolvedFile(name)));
    String given = original.getPropertyAsString("variableNames");
    String[] names = given.isEmpty() ? file.line(0) : given.split(",");
    boolean header = given.isEmpty() || original.getPropertyAsBoolean("ignoreFirstLine");
    table = new Table(file, Arrays.stream(names).map(String::trim).toList(), header ? 1 : 0);
  }

  /** Only a file that was checked before the run is known to stay as it is. */
  static boolean fits(CSVDataSet original) {
    return original.getPropertyAsBoolean("stackmeter.checked");
  }

  /** Gives one target's copy of any other its own place in the file. Returns what closes that. */
  static Runnable giveOwnReader(CSVDataSet copy, String owner) {
    String mode =
        copy.getProperty(SHARING).getObjectValue() instanceof CompoundVariable function
            ? function.getRawParameters()
            : copy.getPropertyAsString(SHARING)
                .replace(EACH_USER, "${__threadGroupName}/${__threadNum}")
                .replace(EACH_GROUP, "${__threadGroupName}");
    var own = new FunctionProperty(SHARING, new CompoundVariable(owner + mode));
    copy.setProperty(own);
    copy.setRunningVersion(true);
    return () -> closeReaders(owner);
  }

  @Override
  public Object clone() {
    var copy = (DataSet) super.clone();
    copy.table = table;
    return copy;
  }

  @Override
  public void iterationStart(LoopIterationEvent event) {
    long row = nextRow();
    int count = table.file().lines() - table.headerLines();
    JMeterVariables variables = getThreadContext().getVariables();
    if (row < count || getPropertyAsBoolean("recycle")) {
      String[] values = table.file().line(table.headerLines() + (int) (row % count));
      for (int column = 0; column < Math.min(values.length, table.names().size()); column++) {
        variables.put(table.names().get(column), values[column]);
      }
    } else if (getPropertyAsBoolean("stopThread")) {
      throw new JMeterStopThreadException("The file of " + getName() + " has ended.");
    } else {
      String end = JMeterUtils.getPropDefault("csvdataset.eofstring", "<EOF>");
      table.names().forEach(name -> variables.put(name, end));
    }
  }

  private long nextRow() {
    if (rows == null) {
      String mode = getPropertyAsString(SHARING);
      eachUser = mode.equals(EACH_USER);
      String group = getThreadContext().getThreadGroup().getPropertyAsString("stackmeter.index");
      String scope = eachUser || mode.equals(EACH_GROUP) ? mode + group : mode;
      Sequence shared = table.file().place(mode.isEmpty() ? "shareMode.all" : scope);
      rows = eachUser ? shared.ofThisUser() : shared;
    }
    return eachUser ? rows.next() : rows.nextOfAllWorkers();
  }

  private static void closeReaders(String owner) {
    FileServer server = FileServer.getFileServer();
    var readers = (Map<?, ?>) Private.get(Private.field(FileServer.class, "files"), server);
    try {
      for (Object alias : readers.keySet().toArray()) {
        if (alias.toString().contains(owner)) {
          server.closeFile(alias.toString());
          readers.remove(alias);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
