from easybuild.tools.loose_version import LooseVersion

__all__ = ["LooseVersion"]
