package stackmeter;

import java.lang.reflect.Field;

/** Opens the private fields of JMeter and its HTTP client, whose versions are fixed. */
final class Private {
  private static final String OTHER_VERSION =
      "This is not the JMeter that stackmeter was made for.";

  private Private() {}

  static Field field(Class<?> type, String name) {
    try {
      Field field = type.getDeclaredField(name);
      field.setAccessible(true);
      return field;
    } catch (NoSuchFieldException e) {
      throw new IllegalStateException(OTHER_VERSION, e);
    }
  }

  static Object get(Field field, Object owner) {
    try {
      return field.get(owner);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(OTHER_VERSION, e);
    }
  }

  static void set(Field field, Object owner, Object value) {
    try {
      field.set(owner, value);
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(OTHER_VERSION, e);
    }
  }
}
