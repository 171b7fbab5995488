package stackmeter;

import org.apache.jmeter.util.JMeterUtils;

/** What one of several gets when numbered things are dealt out in turn, as cards are. */
record Share(int place, int among) {
  /** A JMeter that is no worker gets everything. */
  static Share ofThisJMeter() {
    return new Share(
        JMeterUtils.getPropDefault("stackmeter.place", 0),
        JMeterUtils.getPropDefault("stackmeter.among", 1));
  }

  int of(int total) {
    return (total + among - 1 - place) / among;
  }

  /** The number, in the whole deal, of this share's nth thing. */
  int number(int nth) {
    return place + nth * among;
  }

  long number(long nth) {
    return place + nth * among;
  }
}
