"""`origin.json`: what resuming needs to know about a run, and reports do not."""

from pydantic import BaseModel


class Origin(BaseModel):
    working_folder: str  # where the run's command was given
    digests: dict[str, str]  # of settings and files, by the words that name each in a message
