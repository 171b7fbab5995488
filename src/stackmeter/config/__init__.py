"""Typed, validated models of the `comparison:` block, `target.yml` and study files."""
