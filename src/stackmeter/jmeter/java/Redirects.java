package stackmeter;

import java.util.Arrays;
import org.apache.http.Header;
import org.apache.http.HttpEntity;
import org.apache.http.HttpEntityEnclosingRequest;
import org.apache.http.HttpRequest;
import org.apache.jmeter.protocol.http.sampler.HTTPSampleResult;
import org.apache.jmeter.samplers.SampleResult;

/**
 * The redirects of a sampler's request in hand. A 307 or 308 asks for the same method and body at
 * the new address. JMeter would stop at the one and send a GET after the other, and either would
 * make a target that redirects look fast.
 */
final class Redirects {
  private static final String CONTENT_TYPE = "Content-Type";

  private final boolean hides;
  private String method;
  private boolean keepRequest;
  private boolean wereHidden;
  private HttpEntity body;
  private Header bodyType;
  private String bodyText;

  /** A result to which a 307 is a redirect whatever the method. */
  static class Answer extends HTTPSampleResult {
    private static final long serialVersionUID = 1L;

    Answer() {}

    Answer(HTTPSampleResult other) {
      super(other);
    }

    @Override
    public boolean isRedirect() {
      return "307".equals(getResponseCode()) || super.isRedirect();
    }
  }

  /** With "Redirect Automatically", assertions and extractors see only the last answer. */
  Redirects(boolean hides) {
    this.hides = hides;
  }

  void begin(String firstMethod) {
    method = firstMethod;
    keepRequest = true;
    wereHidden = false;
    body = null;
  }

  /** Whether every answer so far has asked for the first request again. */
  boolean keepRequest() {
    return keepRequest;
  }

  String method() {
    return method;
  }

  boolean wereHidden() {
    return wereHidden;
  }

  /** Building it again would run its functions again, and give other values. */
  void noteBody(HttpRequest request, HTTPSampleResult result) {
    if (request instanceof HttpEntityEnclosingRequest enclosing) {
      body = enclosing.getEntity();
      bodyType = request.getFirstHeader(CONTENT_TYPE);
      bodyText = result.getQueryString();
    }
  }

  void repeatBody(HttpRequest request, HTTPSampleResult result) {
    if (body != null && request instanceof HttpEntityEnclosingRequest enclosing) {
      enclosing.setEntity(body);
      request.removeHeaders(CONTENT_TYPE);
      request.addHeader(bodyType);
      result.setQueryString(bodyText);
    }
  }

  void noteAnswer(HTTPSampleResult answer) {
    String status = answer.getResponseCode();
    keepRequest &= status.equals("307") || status.equals("308");
  }

  HTTPSampleResult end(HTTPSampleResult whole, boolean withResources) {
    body = null;
    SampleResult[] steps = hides ? whole.getSubResults() : new SampleResult[0];
    wereHidden = steps.length > 0 && isRedirect(steps[0]);
    if (!wereHidden) {
      return whole;
    }
    var last = new Stopwatch.Request(whole);
    last.removeSubResults();
    if (withResources) {
      Arrays.stream(steps)
          .dropWhile(Redirects::isRedirect)
          .forEach(step -> last.storeSubResult(step, false));
    }
    return last;
  }

  private static boolean isRedirect(SampleResult step) {
    return step instanceof HTTPSampleResult http && http.isRedirect();
  }
}
