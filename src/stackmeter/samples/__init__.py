"""Read JMeter result files into one table."""
