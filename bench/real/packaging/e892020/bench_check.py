"""A stable ABI that the caller names gives each of its tags once."""

from packaging.tags import Tag, cpython_tags

tags = list(cpython_tags((3, 16), abis=["cp316t", "abi3t"], platforms=["linux_x86_64", "win_amd64"]))
assert Tag("cp316", "abi3t", "win_amd64") in tags
assert len(tags) == len(set(tags)), [str(tag) for tag in tags if tags.count(tag) > 1]
