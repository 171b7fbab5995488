package stackmeter.tomcat;

/** With the charset spelt out, as every other target sends them. */
public final class ContentTypes {
  public static final String JSON = "application/json; charset=utf-8";
  public static final String HTML = "text/html; charset=utf-8";

  private ContentTypes() {}
}
