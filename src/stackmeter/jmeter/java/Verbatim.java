package stackmeter;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.reflect.Field;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLEncoder;
import java.nio.charset.CodingErrorAction;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.http.Header;
import org.apache.http.HttpClientConnection;
import org.apache.http.HttpEntityEnclosingRequest;
import org.apache.http.HttpRequest;
import org.apache.http.client.methods.HttpRequestBase;
import org.apache.http.client.methods.HttpRequestWrapper;
import org.apache.http.entity.AbstractHttpEntity;
import org.apache.http.impl.BHttpConnectionBase;
import org.apache.http.impl.io.SessionOutputBufferImpl;
import org.apache.http.message.BasicRequestLine;
import org.apache.http.pool.PoolEntry;
import org.apache.http.protocol.BasicHttpContext;
import org.apache.http.protocol.HttpContext;
import org.apache.jmeter.protocol.http.control.HeaderManager;
import org.apache.jmeter.protocol.http.sampler.HTTPSampleResult;
import org.apache.jmeter.protocol.http.sampler.HTTPSamplerBase;
import org.apache.jmeter.protocol.http.sampler.HttpWebdav;

/** Sends one request as it was typed, and as curl would, where JMeter would change or refuse it. */
final class Verbatim {
  private static final Pattern NOT_IN_A_URI =
      Pattern.compile("[|{}^`\"<>\\\\]|%(?!\\p{XDigit}{2})");
  private static final Set<String> BODY_IS_DROPPED = Set.of("OPTIONS", "TRACE");
  private static final Field METHOD = Private.field(HttpWebdav.class, "davMethod");
  private static final Field ATTRIBUTES = Private.field(BasicHttpContext.class, "map");
  private static final Field REQUEST_LINE = Private.field(HttpRequestWrapper.class, "requestLine");

  private final HTTPSamplerBase sampler;
  private final URL url;
  private final String method;
  private final boolean illegal;

  Verbatim(HTTPSamplerBase sampler, URL url, String method) {
    this.sampler = sampler;
    this.url = url;
    this.method = method;
    // The client would make one slash of two.
    illegal = NOT_IN_A_URI.matcher(url.getFile()).find() || url.getPath().contains("//");
  }

  URL legalUrl() throws MalformedURLException {
    if (!illegal) {
      return url;
    }
    String file =
        NOT_IN_A_URI.matcher(url.getFile()).replaceAll(c -> URLEncoder.encode(c.group(), UTF_8));
    return Hosts.url(url.getProtocol(), url.getHost(), url.getPort(), file);
  }

  String methodWithBody() {
    return BODY_IS_DROPPED.contains(method) && sampler.getPostBodyRaw() ? "PROPFIND" : method;
  }

  void restore(HttpRequestBase request, HTTPSampleResult result) {
    result.setURL(url);
    result.setHTTPMethod(method);
    if (request instanceof HttpWebdav) {
      Private.set(METHOD, request, method);
    }
    Header[] connection = request.getHeaders("Connection");
    if (connection.length > 1) {
      request.removeHeader(connection[0]); // JMeter's own
    }
    HeaderManager headers = sampler.getHeaderManager();
    if (request.containsHeader("Host") && headers != null) {
      request.setHeader("Host", headers.getFirstHeaderNamed("Host").getValue()); // with no port
    }
  }

  /** JMeter puts the cookies that it has kept in the place of those that were typed. */
  static String withCookies(HttpRequest request, String kept, Header[] typed) {
    if (typed.length == 0) {
      return kept;
    }
    var all = new StringBuilder(kept);
    for (Header header : typed) {
      for (String cookie : header.getValue().split(";\\s*")) {
        if (!("; " + kept).contains("; " + cookie.split("=", 2)[0] + "=")) {
          all.append("; ").append(cookie);
        }
      }
    }
    request.setHeader("Cookie", all.toString());
    return all.toString();
  }

  /** Before it sends, the client puts its connection and its copy of the request in the context. */
  @SuppressWarnings("unchecked")
  void restoreOnTheWire(HttpRequestBase request, HttpContext context) {
    if (request instanceof HttpEntityEnclosingRequest enclosing
        && enclosing.getEntity() instanceof AbstractHttpEntity body
        && body.getContentLength() == 0) {
      body.setContentType((Header) null); // JMeter calls no body an empty form
    }
    boolean rawBytes = hasBytesThatAreReplaced(request);
    if (!illegal && !rawBytes) {
      return;
    }
    var attributes =
        new ConcurrentHashMap<>((Map<String, Object>) Private.get(ATTRIBUTES, context)) {
          @Override
          public Object put(String name, Object value) {
            if (rawBytes && value instanceof HttpClientConnection connection) {
              letEveryByteOut(connection);
            }
            if (illegal
                && value instanceof HttpRequestWrapper copy
                && !copy.getURI().isAbsolute()) {
              var line = new BasicRequestLine(method, url.getFile(), copy.getProtocolVersion());
              Private.set(REQUEST_LINE, copy, line);
            }
            return super.put(name, value);
          }
        };
    Private.set(ATTRIBUTES, context, attributes);
  }

  /** A header holds its UTF-8 bytes as characters, and the client writes "?" for some of them. */
  private static boolean hasBytesThatAreReplaced(HttpRequestBase request) {
    for (Header header : request.getAllHeaders()) {
      String value = header.getValue();
      for (int at = 0; value != null && at < value.length(); at++) {
        if (value.charAt(at) >= 0x80 && value.charAt(at) < 0xa0) {
          return true;
        }
      }
    }
    return false;
  }

  private static void letEveryByteOut(HttpClientConnection pooled) {
    var entry =
        (PoolEntry<?, ?>) Private.get(Private.field(pooled.getClass(), "poolEntry"), pooled);
    Object output =
        Private.get(Private.field(BHttpConnectionBase.class, "outbuffer"), entry.getConnection());
    var encoder = ISO_8859_1.newEncoder().onUnmappableCharacter(CodingErrorAction.REPLACE);
    Private.set(Private.field(SessionOutputBufferImpl.class, "encoder"), output, encoder);
  }
}
