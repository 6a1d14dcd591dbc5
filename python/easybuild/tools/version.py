from easybuild.tools import LooseVersion

# The release whose behaviour Blocksmith follows.
VERSION = FRAMEWORK_VERSION = EASYBLOCKS_VERSION = LooseVersion("5.2.1")
