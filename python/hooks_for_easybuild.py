"""The site's hooks as EasyBuild gets them for one package: without those that Blocksmith calls for the whole run."""

import os

__file__ = os.environ["_BLOCKSMITH_HOOKS"]
with open(__file__, "rb") as _file:
    exec(compile(_file.read(), __file__, "exec"))
for _name in "pre_build_and_install_loop post_build_and_install_loop end fail cancel crash".split():
    globals().pop(_name + "_hook", None)
