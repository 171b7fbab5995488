"""Turn results into outputs, with one file for each: page, terminal, Markdown, CSV and JUnit."""
