package stackmeter;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URISyntaxException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.jmeter.assertions.AssertionResult;
import org.apache.jmeter.protocol.http.sampler.HTTPSampleResult;
import org.apache.jmeter.protocol.http.sampler.HTTPSamplerBase;
import org.apache.jmeter.samplers.SampleResult;
import org.apache.jmeter.samplers.Sampler;
import org.apache.jmeter.util.JMeterUtils;

/** What a trial's requests were answered with: `Answers` and `Exchange` in generator.py. */
final class Answers {
  private static final int MOST_KINDS = 50;
  private static final int MOST_SHOWN_BYTES = 20_000; // of an answer
  private static final int MOST_SHOWN_JSON_BYTES = 2_000_000; // whose keys need the whole of it
  private static final int MOST_EXCHANGES = 100_000;
  private static final long MOST_EXCHANGED_CHARACTERS = 50_000_000;
  private static final int MOST_STORED_BYTES =
      JMeterUtils.getPropDefault("httpsampler.max_bytes_to_store_per_request", 0);

  private final boolean keepsExchanges;
  private final boolean keepsBodies;
  private final Map<Kind, Sum> kinds = new LinkedHashMap<>();
  private final List<Map<String, Object>> exchanges = new ArrayList<>();
  private long exchangedCharacters;
  private boolean anyFailed;

  private record Kind(String label, String status, String contentType) {}

  private static final class Sum {
    private long count;
    private long bytes;
  }

  Answers(boolean keepsExchanges, boolean keepsBodies) {
    this.keepsBodies = keepsBodies;
    this.keepsExchanges = keepsExchanges;
  }

  synchronized void add(SampleResult sample, Sampler sampler) {
    if (sample.isSuccessful()) {
      var kind =
          new Kind(sample.getSampleLabel(), sample.getResponseCode(), sample.getContentType());
      Sum sum =
          kinds.size() < MOST_KINDS ? kinds.computeIfAbsent(kind, k -> new Sum()) : kinds.get(kind);
      if (sum != null) {
        sum.count++;
        sum.bytes += bodySize(sample, sampler);
      }
    } else {
      anyFailed = true;
    }
    keepExchange(sample, sampler);
  }

  synchronized void keepExchange(SampleResult sample, Sampler sampler) {
    Verification.reached(sampler); // the barrier does not see a plugin's own threads
    if (keepsExchanges
        && exchanges.size() < MOST_EXCHANGES
        && exchangedCharacters < MOST_EXCHANGED_CHARACTERS) {
      exchanges.add(exchange(sample, sampler));
    }
  }

  synchronized boolean anyFailed() {
    return anyFailed;
  }

  synchronized boolean isEmpty() {
    return kinds.isEmpty() && !anyFailed;
  }

  synchronized Map<String, Object> fields() {
    List<Map<String, Object>> tallies = new ArrayList<>();
    kinds.forEach(
        (kind, sum) ->
            tallies.add(
                Map.of(
                    "label", text(kind.label()),
                    "status", text(kind.status()),
                    "content_type", text(kind.contentType()),
                    "count", sum.count,
                    "mean_bytes", (double) sum.bytes / sum.count)));
    var fields = new HashMap<String, Object>(Map.of("answers", tallies, "exchanges", exchanges));
    fields.put("strays", Hosts.takeStrays());
    fields.put("script_error", PlanErrors.takeOfScript());
    fields.put("sampler_error", PlanErrors.takeOfSampler());
    fields.put("unreached", Verification.takeUnreached());
    return fields;
  }

  /** A sampler that keeps only a digest or the beginning of a body still counts what came. */
  private static long bodySize(SampleResult sample, Sampler sampler) {
    int stored = sample.getResponseData().length;
    boolean digest = stored == 32 && sampler instanceof HTTPSamplerBase http && http.useMD5();
    return digest || (stored > 0 && stored == MOST_STORED_BYTES)
        ? sample.getBodySizeAsLong()
        : stored;
  }

  private Map<String, Object> exchange(SampleResult sample, Sampler sampler) {
    var http = sample instanceof HTTPSampleResult result ? result : new HTTPSampleResult();
    String status = text(sample.getResponseCode());
    String body = body(http, sampler);
    byte[] data = sample.getResponseData();
    boolean json = text(sample.getContentType()).contains("json");
    int most = json && data.length <= MOST_SHOWN_JSON_BYTES ? data.length : MOST_SHOWN_BYTES;
    int shown = keepsBodies && !status.startsWith("Non HTTP") ? most : 0;
    String answer = new String(data, 0, Math.min(data.length, shown), UTF_8);
    exchangedCharacters +=
        answer.length() + body.length() + text(http.getRequestHeaders()).length();
    Map<String, Object> fields = new HashMap<>();
    fields.put("label", text(sample.getSampleLabel()));
    fields.put("method", text(http.getHTTPMethod()));
    fields.put("url", url(http));
    fields.put("headers", headers(http));
    fields.put("body", body);
    fields.put("status", status.matches("\\d{1,9}") ? Integer.parseInt(status) : 0);
    fields.put("content_type", text(sample.getContentType()));
    fields.put("size", bodySize(sample, sampler));
    fields.put("checksum", Integer.toHexString(Arrays.hashCode(sample.getResponseData())));
    fields.put("sets_cookie", text(http.getResponseHeaders()).matches("(?ims).*^set-cookie:.*"));
    fields.put("redirected", sample.getSubResults().length > 0 || Client.hidRedirects(sampler));
    fields.put("redirected_to", redirectedTo(http, sampler));
    fields.put("success", sample.isSuccessful());
    fields.put("kept", Client.wasKept(sampler));
    fields.put("millis", sample.getTime());
    fields.put("answer", answer);
    fields.put("problem", sample.isSuccessful() ? "" : problem(sample));
    return fields;
  }

  private static String problem(SampleResult sample) {
    String message = text(sample.getResponseMessage());
    if (text(sample.getResponseCode()).startsWith("Non HTTP")) {
      String exception = sample.getResponseCode().replaceFirst(".*[. ]", "");
      return exception + ": " + message.replaceFirst("^Non HTTP response message: *", "");
    }
    for (AssertionResult assertion : sample.getAssertionResults()) {
      if (assertion.isFailure() || assertion.isError()) {
        return text(assertion.getFailureMessage());
      }
    }
    return message;
  }

  /** The first sub-result is the request itself, whether redirects or resources come after it. */
  private static String redirectedTo(HTTPSampleResult sample, Sampler sampler) {
    if (text(sample.getResponseCode()).startsWith("3") && sample.getRedirectLocation() != null) {
      return sample.getRedirectLocation();
    }
    SampleResult[] steps = sample.getSubResults();
    boolean moved = steps.length > 0 && !steps[0].getUrlAsString().equals(sample.getUrlAsString());
    return moved || Client.hidRedirects(sampler) ? url(sample) : "";
  }

  private static String url(HTTPSampleResult sample) {
    try {
      return sample.getURL() == null ? "" : sample.getURL().toURI().toASCIIString();
    } catch (URISyntaxException e) {
      return sample.getUrlAsString();
    }
  }

  private static List<List<String>> headers(HTTPSampleResult sample) {
    List<List<String>> headers = new ArrayList<>();
    for (String line : text(sample.getRequestHeaders()).split("\n")) {
      String[] parts = line.split(": ", 2);
      // JMeter adds that one to its record after the request has gone.
      if (parts.length == 2 && !parts[0].equals("X-LocalAddress")) {
        headers.add(List.of(parts));
      }
    }
    if (!text(sample.getCookies()).isEmpty()) {
      headers.add(List.of("Cookie", sample.getCookies()));
    }
    return headers;
  }

  private static String body(HTTPSampleResult sample, Sampler sampler) {
    String encoding = sampler instanceof HTTPSamplerBase http ? http.getContentEncoding() : "";
    Charset charset = text(encoding).isEmpty() ? UTF_8 : Charset.forName(encoding, UTF_8);
    return new String(text(sample.getQueryString()).getBytes(charset), ISO_8859_1);
  }

  private static String text(String value) {
    return Objects.requireNonNullElse(value, "");
  }
}
