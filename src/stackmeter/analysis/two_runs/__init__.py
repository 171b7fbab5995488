"""Results that set a later run beside an earlier one."""
