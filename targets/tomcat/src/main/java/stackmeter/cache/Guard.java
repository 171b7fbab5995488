package stackmeter.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.security.MessageDigest;
import stackmeter.tomcat.ContentTypes;

/** Turns away strangers, and bodies that are too large or whose size cannot be told unread. */
final class Guard extends HttpFilter {
  private static final long serialVersionUID = 1L;
  private static final int MAX_BODY_BYTES = 65_536;

  private final byte[] authorization;

  Guard(String authorization) {
    this.authorization = authorization.getBytes(UTF_8);
  }

  @Override
  protected void doFilter(
      HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    if (!"/health".equals(request.getRequestURI()) && !isAuthorized(request)) {
      response.setHeader("WWW-Authenticate", "Basic realm=\"cache\"");
      refuse(response, HttpServletResponse.SC_UNAUTHORIZED, "Send the user name and password.");
    } else if (request.getHeader("Transfer-Encoding") != null
        || request.getHeader("Content-Encoding") != null) {
      refuse(
          response,
          HttpServletResponse.SC_LENGTH_REQUIRED,
          "Send the body uncompressed, with its Content-Length.");
    } else if (request.getContentLengthLong() > MAX_BODY_BYTES) {
      refuse(
          response,
          HttpServletResponse.SC_REQUEST_ENTITY_TOO_LARGE,
          "Send a body of at most " + MAX_BODY_BYTES + " bytes.");
    } else {
      chain.doFilter(request, response);
    }
  }

  private boolean isAuthorized(HttpServletRequest request) {
    String sent = request.getHeader("Authorization");
    return sent != null && MessageDigest.isEqual(sent.getBytes(UTF_8), authorization);
  }

  private static void refuse(HttpServletResponse response, int status, String message)
      throws IOException {
    response.setStatus(status);
    response.setContentType(ContentTypes.JSON);
    response.getOutputStream().print("{\"error\":\"" + message + "\"}");
  }
}
