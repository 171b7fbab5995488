package stackmeter;

import io.airlift.compress.zstd.ZstdInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.net.MalformedURLException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.URL;
import java.util.Map;
import org.apache.http.Header;
import org.apache.http.HttpRequest;
import org.apache.http.client.entity.InputStreamFactory;
import org.apache.http.client.methods.HttpRequestBase;
import org.apache.http.client.protocol.ResponseContentEncoding;
import org.apache.http.config.Registry;
import org.apache.http.protocol.HttpContext;
import org.apache.jmeter.protocol.http.control.CookieManager;
import org.apache.jmeter.protocol.http.sampler.HTTPHC4Impl;
import org.apache.jmeter.protocol.http.sampler.HTTPSampleResult;
import org.apache.jmeter.protocol.http.sampler.HTTPSamplerBase;
import org.apache.jmeter.protocol.http.sampler.HTTPSamplerProxy;
import org.apache.jmeter.samplers.SampleResult;
import org.apache.jmeter.samplers.Sampler;
import org.apache.jmeter.util.JMeterUtils;

/**
 * JMeter's HttpClient4, which every request uses. Each URL passes through here, also that of a
 * redirect or an embedded resource, and is sent where {@link Hosts} says.
 */
final class Client extends HTTPHC4Impl {
  private static final Field CLIENT = Private.field(HTTPSamplerProxy.class, "impl");
  private static final int TIMEOUTS_FOR_A_BODY = 10; // JMeter's own is for each wait for data

  // addressing.py marks the samplers.
  private final boolean isKept = testElement.getPropertyAsBoolean("stackmeter.kept");
  private final boolean lacksBase = testElement.getPropertyAsBoolean("stackmeter.lacks_base");
  private final boolean asTyped = testElement.getPropertyAsBoolean("stackmeter.as_typed");

  private final Redirects redirects =
      new Redirects(testElement.getPropertyAsBoolean("stackmeter.hides_redirects"));

  private Verbatim verbatim; // of the request in hand
  private boolean followsRedirect;
  private boolean toTarget;
  private boolean kept;

  private Client(HTTPSamplerBase sampler) {
    super(sampler);
  }

  /** Calling any method of a subclass has JMeter's client read its properties. */
  @SuppressWarnings("unchecked")
  static void load() {
    Object decoding =
        Private.get(Private.field(HTTPHC4Impl.class, "RESPONSE_CONTENT_ENCODING"), null);
    Object known =
        Private.get(Private.field(ResponseContentEncoding.class, "decoderRegistry"), decoding);
    var decoders =
        (Map<String, InputStreamFactory>) Private.get(Private.field(Registry.class, "map"), known);
    decoders.put("zstd", ZstdInputStream::new); // which every browser's recording asks for
    ServerNames.install();
  }

  /** In place of the Java implementation too, which repeats a GET whose connection closes. */
  static void giveTo(HTTPSamplerProxy sampler) {
    if (!sampler.getPropertyAsBoolean("stackmeter.reads_file")) {
      Private.set(CLIENT, sampler, new Client(sampler));
    }
  }

  /** Whether the sampler's last request went to an address that is marked keep. */
  static boolean wasKept(Sampler sampler) {
    return sampler instanceof HTTPSamplerProxy http
        && Private.get(CLIENT, http) instanceof Client client
        && client.kept;
  }

  /** Whether the sampler's last request followed redirects that its result does not show. */
  static boolean hidRedirects(Sampler sampler) {
    return sampler instanceof HTTPSamplerProxy http
        && Private.get(CLIENT, http) instanceof Client client
        && client.redirects.wereHidden();
  }

  /** JMeter otherwise does this only when a thread ends. */
  static void closeThisThreadsConnections() {
    new Client(new HTTPSamplerProxy()).threadFinished();
  }

  /** To JMeter, null is an answer from its cache: nothing is counted, and a redirect ends there. */
  @Override
  protected HTTPSampleResult sample(URL url, String method, boolean redirected, int depth) {
    boolean own = !redirected && depth == 0;
    Hosts.Rule rule = ruleFor(url, own);
    toTarget = rule == Hosts.Rule.TARGET;
    followsRedirect = redirected;
    if (own) {
      kept = rule == Hosts.Rule.KEEP;
      redirects.begin(method);
    }
    try {
      return switch (rule) {
        case UNLISTED -> refuse(url, method, redirected, depth);
        case SKIP -> null;
        default -> send(toTarget ? atTarget(url, own) : url, method, depth);
      };
    } catch (MalformedURLException e) {
      return notSent(url, method, e);
    }
  }

  private HTTPSampleResult send(URL url, String method, int depth) throws MalformedURLException {
    verbatim = null;
    if (depth > 0 || !redirects.keepRequest()) {
      return super.sample(url, method, followsRedirect, depth);
    }
    // Not as a redirect, even if it is one, since JMeter would then give a GET no body.
    if (!asTyped) {
      return super.sample(url, redirects.method(), false, 0);
    }
    verbatim = new Verbatim(testElement, url, redirects.method());
    return super.sample(verbatim.legalUrl(), verbatim.methodWithBody(), false, 0);
  }

  /** A site that is made for HTTPS marks its cookies Secure, also where it runs without it. */
  @Override
  protected String setConnectionCookie(HttpRequest request, URL url, CookieManager cookies) {
    try {
      boolean asIs = cookies == null || !toTarget;
      URL secure = asIs ? url : Hosts.url("https", url.getHost(), Hosts.portOf(url), url.getFile());
      Header[] typed = request.getHeaders("Cookie");
      String kept = super.setConnectionCookie(request, secure, cookies);
      return asTyped && kept != null ? Verbatim.withCookies(request, kept, typed) : kept;
    } catch (MalformedURLException e) {
      throw new IllegalArgumentException(e);
    }
  }

  @Override
  protected HTTPSampleResult createSampleResult(URL url, String method) {
    var result = new Stopwatch.Request();
    configureSampleLabel(result, url);
    result.setHTTPMethod(method);
    result.setURL(url);
    return result;
  }

  @Override
  protected void setupRequest(URL url, HttpRequestBase request, HTTPSampleResult result)
      throws IOException {
    super.setupRequest(url, request, result);
    if (verbatim != null) {
      verbatim.restore(request, result);
    }
    if (toTarget && !Hosts.rules().isEmpty()) {
      aimHeader(request, "Host", url.getProtocol() + "://", url);
      aimHeader(request, "Origin", "", url);
      aimHeader(request, "Referer", "", url);
    }
  }

  @Override
  protected void handleMethod(
      String method, HTTPSampleResult result, HttpRequestBase request, HttpContext context)
      throws IOException {
    if (followsRedirect) {
      redirects.repeatBody(request, result);
    } else {
      super.handleMethod(method, result, request, context);
      redirects.noteBody(request, result);
    }
    if (verbatim != null) {
      verbatim.restoreOnTheWire(request, context);
    }
  }

  @Override
  protected byte[] readResponse(SampleResult result, InputStream body, long length)
      throws IOException {
    long limit = (long) TIMEOUTS_FOR_A_BODY * getResponseTimeout();
    return super.readResponse(result, limit > 0 ? within(limit, body) : body, length);
  }

  @Override
  protected HTTPSampleResult resultProcessing(
      boolean saidToBeRedirected, int depth, HTTPSampleResult result) {
    boolean redirected = followsRedirect;
    if (depth == 0) {
      redirects.noteAnswer(result);
    }
    HTTPSampleResult whole = withRedirectsAndResources(redirected, depth, result);
    return depth == 0 && !redirected ? redirects.end(whole, testElement.isImageParser()) : whole;
  }

  /** JMeter fetches resources side by side with copies of the sampler, which must stay aimed. */
  private HTTPSampleResult withRedirectsAndResources(
      boolean redirected, int depth, HTTPSampleResult result) {
    if (testElement instanceof Page || !testElement.isImageParser()) {
      return super.resultProcessing(redirected, depth, result);
    }
    var page = new Page();
    page.owner = this;
    testElement.propertyIterator().forEachRemaining(page::setProperty);
    return page.complete(redirected, depth, result);
  }

  /** A sampler whose copies have this client too. */
  public static final class Page extends HTTPSamplerBase {
    private static final long serialVersionUID = 1L;

    private transient Client owner; // which follows the page's own redirects

    @Override
    protected HTTPSampleResult sample(URL url, String method, boolean redirected, int depth) {
      return (depth == 0 ? owner : new Client(this)).sample(url, method, redirected, depth);
    }

    private HTTPSampleResult complete(boolean redirected, int depth, HTTPSampleResult result) {
      return resultProcessing(redirected, depth, result);
    }
  }

  private Hosts.Rule ruleFor(URL url, boolean own) {
    if (own && Trial.leavesOut(testElement)) {
      return Hosts.Rule.SKIP;
    }
    if (own && isKept) {
      Firewall.open(url.getHost(), Hosts.portOf(url));
      return Hosts.Rule.KEEP;
    }
    return Hosts.isTarget(url) ? Hosts.Rule.TARGET : Hosts.ruleFor(url);
  }

  private HTTPSampleResult refuse(URL url, String method, boolean redirected, int depth) {
    String kind = depth > 0 ? "resource" : redirected ? "redirect" : "request";
    String why = Hosts.refuse(url.getHost(), Hosts.portOf(url), kind);
    return depth > 0 ? null : notSent(url, method, new SecurityException(why));
  }

  private URL atTarget(URL url, boolean own) throws MalformedURLException {
    boolean there = Hosts.isTarget(url);
    String base = missingBase(url, own, there);
    return there && base.isEmpty() ? url : Hosts.atTarget(base + url.getFile());
  }

  private String missingBase(URL url, boolean own, boolean there) {
    String base = there && !(own && lacksBase) ? "" : JMeterUtils.getPropDefault("base", "");
    // A whole URL that the server gave has its base already.
    boolean whole = !base.isEmpty() && (!own || testElement.getPath().matches("https?://.*"));
    return whole && (there || url.getPath().startsWith(base + "/")) ? "" : base;
  }

  /** A proxy before the target could route by the old Host, and servers check the other two. */
  private static void aimHeader(HttpRequestBase request, String name, String prefix, URL target) {
    Header header = request.getFirstHeader(name);
    if (header == null) {
      return;
    }
    try {
      URL named = URI.create(prefix + header.getValue()).toURL();
      if (Hosts.ruleFor(named) == Hosts.Rule.TARGET) {
        String origin = prefix.isEmpty() ? target.getProtocol() + "://" : "";
        request.setHeader(name, origin + target.getAuthority() + named.getFile());
      }
    } catch (IllegalArgumentException | MalformedURLException e) {
      return; // it names no address
    }
  }

  private InputStream within(long millis, InputStream body) {
    long deadline = System.nanoTime() + millis * 1_000_000;
    return new FilterInputStream(body) {
      @Override
      public int read(byte[] bytes, int offset, int length) throws IOException {
        if (System.nanoTime() - deadline > 0) {
          interrupt(); // or closing would read on to the end
          throw new SocketTimeoutException("The answer had not ended after " + millis + " ms");
        }
        return in.read(bytes, offset, length);
      }
    };
  }

  private HTTPSampleResult notSent(URL url, String method, Exception why) {
    HTTPSampleResult result = createSampleResult(url, method);
    result.sampleStart();
    result.sampleEnd();
    return errorResult(why, result);
  }
}
