package stackmeter.soap;

import jakarta.servlet.ServletContext;
import java.util.function.Function;
import org.apache.axis2.AxisFault;
import org.apache.axis2.context.MessageContext;
import org.apache.axis2.kernel.http.HTTPConstants;
import stackmeter.cache.Cache;
import stackmeter.tomcat.Problem;

/** The cache by SOAP. Axis2 makes an operation of each public method, and the WSDL of them all. */
public final class CacheService {
  public String getValue(String key) throws AxisFault {
    return withCache(cache -> cache.get(key));
  }

  public boolean putValue(String key, String value) throws AxisFault {
    return withCache(
        cache -> {
          cache.put(key, value, Cache.Origin.CLIENT);
          return true;
        });
  }

  public boolean deleteValue(String key) throws AxisFault {
    return withCache(
        cache -> {
          cache.delete(key, Cache.Origin.CLIENT);
          return true;
        });
  }

  private static <T> T withCache(Function<Cache, T> operation) throws AxisFault {
    MessageContext message = MessageContext.getCurrentMessageContext();
    var servlets = (ServletContext) message.getProperty(HTTPConstants.MC_HTTP_SERVLETCONTEXT);
    try {
      return operation.apply((Cache) servlets.getAttribute(Cache.class.getName()));
    } catch (Problem refusal) {
      throw new AxisFault(
          refusal.getMessage(), message.getEnvelope().getVersion().getSenderFaultCode());
    }
  }
}
