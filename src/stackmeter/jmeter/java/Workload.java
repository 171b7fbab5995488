package stackmeter;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.apache.jmeter.config.CSVDataSet;
import org.apache.jmeter.control.ThroughputController;
import org.apache.jmeter.engine.TreeCloner;
import org.apache.jmeter.engine.event.LoopIterationListener;
import org.apache.jmeter.engine.util.CompoundVariable;
import org.apache.jmeter.engine.util.NoThreadClone;
import org.apache.jmeter.modifiers.CounterConfig;
import org.apache.jmeter.testbeans.TestBeanHelper;
import org.apache.jmeter.testelement.TestElement;
import org.apache.jmeter.testelement.TestStateListener;
import org.apache.jmeter.testelement.property.FunctionProperty;
import org.apache.jmeter.testelement.property.JMeterProperty;
import org.apache.jmeter.testelement.property.MultiProperty;
import org.apache.jmeter.testelement.property.PropertyIterator;
import org.apache.jmeter.threads.JMeterContextService;
import org.apache.jmeter.threads.JMeterVariables;
import org.apache.jmeter.timers.ConstantThroughputTimer;
import org.apache.jmeter.timers.SyncTimer;
import org.apache.jmeter.timers.Timer;
import org.apache.jmeter.timers.poissonarrivals.PreciseThroughputTimer;
import org.apache.jorphan.collections.HashTree;
import org.apache.jorphan.collections.ListedHashTree;

/**
 * What the users run. JMeter gives each thread a copy of most elements, but some keep their state
 * for the whole test. Those are replaced here, or copied for each target.
 */
final class Workload {
  private final List<Part> parts;
  private final JMeterVariables variables;
  private final Map<String, DataFile> files = new HashMap<>();

  /** A thread group, with the elements of the whole plan added to its own. */
  record Part(BarrierThreadGroup group, ListedHashTree tree) {}

  /** One target's copy, from which its users' threads are made. */
  record Copy(List<Part> parts, JMeterVariables variables, List<Runnable> cleanUps) {}

  Workload(List<Part> parts, JMeterVariables variables) {
    this.parts = parts;
    this.variables = variables;
    CounterFunction.register();
    replaceAll(parts, this::standIn);
  }

  /** Call it with the target's properties in force. */
  Copy copy() {
    var own = new JMeterVariables();
    own.putAll(variables);
    JMeterContextService.getContext().setVariables(own);
    var copy = new Copy(new ArrayList<>(), own, new ArrayList<>());
    for (Part part : parts) {
      var cloner = new TreeCloner(true);
      part.tree().traverse(cloner);
      copy.parts().add(new Part(part.group(), cloner.getClonedTree()));
    }
    // JMeter works out User Defined Variables once, but those that name the target must follow it.
    JMeterProperty following = parts.getLast().group().getProperty("stackmeter.variables");
    for (JMeterProperty variable : (MultiProperty) following) {
      own.put(variable.getName(), variable.getStringValue());
    }
    String owner = UUID.randomUUID().toString();
    replaceAll(copy.parts(), element -> withOwnState(element, owner, copy.cleanUps()));
    return copy;
  }

  private TestElement standIn(TestElement element) {
    compileAgain(element.propertyIterator(), "__counter");
    TestElement standIn =
        switch (element) {
          case CSVDataSet data when DataSet.fits(data) -> new DataSet(data, files);
          case CounterConfig counter when Counter.fits(counter) -> new Counter();
          case ThroughputController mix when Percentage.fits(mix) -> new Percentage();
          case Timer timer -> timerFor(element);
          default -> element;
        };
    if (standIn != element) {
      for (PropertyIterator each = element.propertyIterator(); each.hasNext(); ) {
        standIn.setProperty(each.next());
      }
      standIn.setRunningVersion(true);
    }
    return standIn;
  }

  private static TestElement timerFor(TestElement original) {
    return switch (original) {
      case ConstantThroughputTimer timer -> new ConstantPace();
      case PreciseThroughputTimer timer -> new PoissonPace();
      case SyncTimer timer -> new Rendezvous();
      default -> original;
    };
  }

  private static TestElement withOwnState(
      TestElement element, String owner, List<Runnable> cleanUps) {
    TestElement own = element;
    // A source of values that threads share, such as a Random Variable or a plugin's data set.
    if (element instanceof NoThreadClone && element instanceof LoopIterationListener) {
      own = (TestElement) element.clone();
      TestBeanHelper.prepare(own);
      if (own instanceof TestStateListener listener) {
        listener.testStarted();
        cleanUps.add(listener::testEnded);
      }
    } else if (element instanceof ThroughputController controller) {
      controller.testStarted();
    } else if (element instanceof CSVDataSet data) {
      cleanUps.add(DataSet.giveOwnReader(data, owner));
    }
    compileAgain(own.propertyIterator(), "__StringFromFile");
    return own;
  }

  /** Copies of a property share its functions, and with them their state. */
  private static void compileAgain(PropertyIterator properties, String function) {
    while (properties.hasNext()) {
      JMeterProperty property = properties.next();
      if (property instanceof MultiProperty several) {
        compileAgain(several.iterator(), function);
      } else if (property instanceof FunctionProperty
          && property.getObjectValue() instanceof CompoundVariable text
          && text.getRawParameters().contains(function)) {
        boolean running = property.isRunningVersion();
        property.setRunningVersion(false);
        property.setObjectValue(new CompoundVariable(text.getRawParameters()));
        property.setRunningVersion(running);
      }
    }
  }

  /** An element that thread groups share is replaced once, so that they go on sharing it. */
  private static void replaceAll(List<Part> parts, UnaryOperator<TestElement> replacement) {
    Map<TestElement, TestElement> replaced = new IdentityHashMap<>();
    for (Part part : parts) {
      replaceAll(part.tree(), element -> replaced.computeIfAbsent(element, replacement));
    }
  }

  private static void replaceAll(HashTree tree, UnaryOperator<TestElement> replacement) {
    for (Object element : tree.getArray()) {
      replaceAll(tree.getTree(element), replacement);
      TestElement other = replacement.apply((TestElement) element);
      if (other != element) {
        tree.replaceKey(element, other);
      }
    }
  }
}
