"""Read a source that a test has written out."""

import json

from stackmeter.importing.choices import Choices
from stackmeter.importing.sources import read_text


def read(source, file=None, **choices):
    text = source if isinstance(source, str) else json.dumps(source)
    return read_text("source", text, Choices(**choices), file)


def urls_of(imported):
    return [each.path_and_query for each in imported.requests]


def notes_of(imported):
    return "\n".join(imported.notes)
