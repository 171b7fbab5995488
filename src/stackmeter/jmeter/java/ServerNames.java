package stackmeter;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.Socket;
import java.util.List;
import javax.net.ssl.SNIServerName;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.StandardConstants;
import org.apache.http.conn.ssl.SSLConnectionSocketFactory;
import org.apache.jmeter.protocol.http.sampler.hc.LazyLayeredConnectionSocketFactory;
import org.apache.jmeter.util.HttpSSLProtocolSocketFactory;
import org.apache.jmeter.util.JsseSSLManager;

/**
 * Names the host in each TLS handshake (SNI), as curl and browsers do. Java leaves out a name with
 * no dot or with an underscore, such as localhost or a container's.
 */
final class ServerNames extends HttpSSLProtocolSocketFactory {
  private ServerNames() {
    super(JsseSSLManager.CPS);
  }

  static void install() {
    Class<?> holder = LazyLayeredConnectionSocketFactory.class.getDeclaredClasses()[0];
    Object layer = Private.get(Private.field(holder, "ADAPTEE"), null);
    Private.set(
        Private.field(SSLConnectionSocketFactory.class, "socketfactory"), layer, new ServerNames());
  }

  @Override
  public Socket createSocket(Socket plain, String host, int port, boolean autoClose)
      throws IOException {
    var socket = (SSLSocket) super.createSocket(plain, host, port, autoClose);
    SSLParameters parameters = socket.getSSLParameters();
    boolean isAddress = host.contains(":") || host.matches("[\\d.]+");
    if (!isAddress
        && (parameters.getServerNames() == null || parameters.getServerNames().isEmpty())) {
      byte[] name = host.replaceFirst("\\.$", "").getBytes(US_ASCII);
      parameters.setServerNames(
          List.of(new SNIServerName(StandardConstants.SNI_HOST_NAME, name) {}));
      socket.setSSLParameters(parameters);
    }
    return socket;
  }
}
