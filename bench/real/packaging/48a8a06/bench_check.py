"""A requirement still knows whether it takes pre-releases after it is pickled."""

import pickle

from packaging.requirements import Requirement

for allowed in (True, False):
    requirement = Requirement("widget>=2")
    requirement.specifier.prereleases = allowed
    assert pickle.loads(pickle.dumps(requirement)).specifier.prereleases is allowed
