from semver import Version


def latest(names: list[str]) -> str:
    """The highest of some semantic versions."""
    return max(names, key=Version.parse)
