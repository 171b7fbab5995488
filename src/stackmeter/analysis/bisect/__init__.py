"""Find the commit that broke a limit."""
