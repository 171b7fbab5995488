package stackmeter;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.rmi.NotBoundException;
import java.rmi.registry.LocateRegistry;
import org.apache.jmeter.JMeter;
import org.apache.jmeter.control.GenericController;
import org.apache.jmeter.control.ReplaceableController;
import org.apache.jmeter.engine.JMeterEngineException;
import org.apache.jmeter.engine.RemoteJMeterEngine;
import org.apache.jmeter.exceptions.IllegalUserActionException;
import org.apache.jmeter.gui.tree.JMeterTreeModel;
import org.apache.jmeter.gui.tree.JMeterTreeNode;
import org.apache.jmeter.rmi.RmiUtils;
import org.apache.jmeter.save.SaveService;
import org.apache.jmeter.services.FileServer;
import org.apache.jmeter.util.JMeterUtils;
import org.apache.jorphan.collections.HashTree;
import org.apache.jorphan.collections.SearchByClass;

/**
 * Starts a plan on JMeter servers over RMI, and exits. `jmeter -R` would also have the servers call
 * back with every sample, which costs them time in a trial and needs open ports on this machine.
 */
public final class Dispatch {
  private Dispatch() {}

  /**
   * Takes JMeter's home, the folder that the plan's paths lead from, and each worker's name and
   * registry's URL. The plan and the keystore are in the working folder.
   */
  public static void main(String[] args) throws IOException, IllegalUserActionException {
    Lifeline.hold();
    System.setProperty(JMeter.JMETER_NON_GUI, "true");
    JMeterUtils.setJMeterHome(args[0]);
    JMeterUtils.loadJMeterProperties(args[0] + "/bin/jmeter.properties");
    JMeterUtils.getJMeterProperties().putAll(JMeterUtils.loadProperties("rmi.properties"));
    JMeterUtils.initLocale();
    FileServer.getFileServer().setBase(new File(args[1]));
    HashTree plan = load(new File("plan.jmx"));
    for (int at = 2; at < args.length; at += 2) {
      try {
        start(plan, args[at], URI.create(args[at + 1]));
      } catch (IOException | NotBoundException | JMeterEngineException e) {
        Lifeline.exit(explain(args[at], e));
      }
    }
    System.exit(0);
  }

  @SuppressWarnings("deprecation") // the only model that needs no GUI
  private static HashTree load(File file) throws IOException, IllegalUserActionException {
    HashTree tree = SaveService.loadTree(file);
    var model = new JMeterTreeModel(new Object());
    var root = (JMeterTreeNode) model.getRoot();
    model.addSubTree(tree, root);
    references(tree).forEach(reference -> reference.resolveReplacementSubTree(root));
    HashTree plan = JMeter.convertSubTree(tree, true);
    forgetReferences(plan);
    return plan;
  }

  private static Iterable<ReplaceableController> references(HashTree tree) {
    var search = new SearchByClass<>(ReplaceableController.class);
    tree.traverse(search);
    return search.getSearchResults();
  }

  /** Their content is in the tree by now, yet each thread's copy would look for its file again. */
  private static void forgetReferences(HashTree tree) {
    for (Object element : tree.getArray()) {
      forgetReferences(tree.getTree(element));
      if (element instanceof ReplaceableController) {
        tree.replaceKey(element, new GenericController());
      }
    }
  }

  private static void start(HashTree plan, String worker, URI address)
      throws IOException, NotBoundException, JMeterEngineException {
    var registry =
        LocateRegistry.getRegistry(
            address.getHost(), address.getPort(), RmiUtils.createClientSocketFactory());
    var engine = (RemoteJMeterEngine) registry.lookup("JMeterEngine");
    engine.rconfigure(plan, worker, new File("."), "plan.jmx");
    engine.rrunTest();
  }

  private static String explain(String worker, Throwable problem) {
    if (problem instanceof ClassNotFoundException) {
      return "Worker %s lacks the class %s. Name its plugin under modules.jmeter.plugins."
          .formatted(worker, problem.getMessage().split(" ")[0]);
    }
    return problem.getCause() == null
        ? "Worker %s did not take the plan: %s".formatted(worker, problem)
        : explain(worker, problem.getCause());
  }
}
