package stackmeter;

import org.apache.jmeter.testelement.AbstractTestElement;
import org.apache.jmeter.testelement.TestStateListener;

/** An element that acts as the test starts, on a worker or not. */
public abstract class Element extends AbstractTestElement implements TestStateListener {
  private static final long serialVersionUID = 1L;

  @Override
  public void testStarted(String host) {
    testStarted();
  }

  @Override
  public void testEnded() {}

  @Override
  public void testEnded(String host) {}
}
