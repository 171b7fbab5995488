"""Replay with wrk what JMeter sent, where JMeter may have held a target back."""
