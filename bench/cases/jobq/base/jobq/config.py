"""Reads recurring tasks from INI text."""

import configparser
from dataclasses import dataclass

from jobq.cron import Cron
from jobq.durations import Every


class ConfigError(Exception):
    pass


@dataclass(frozen=True)
class Task:
    name: str
    schedule: Cron | Every
    retries: int


def _task(section):
    if ("cron" in section) == ("every" in section):
        raise ValueError("give either cron or every")
    schedule = Cron(section["cron"]) if "cron" in section else Every(section["every"])
    return Task(section.name, schedule, int(section.get("retries", "0")))


def load(text):
    """Return the tasks in the text, or raise ConfigError."""
    parser = configparser.ConfigParser(interpolation=None)
    try:
        parser.read_string(text)
    except configparser.Error as error:
        raise ConfigError(str(error)) from error
    tasks = []
    for name in parser.sections():
        try:
            tasks.append(_task(parser[name]))
        except ValueError as error:
            raise ConfigError(f"[{name}]: {error}") from error
    return tasks
