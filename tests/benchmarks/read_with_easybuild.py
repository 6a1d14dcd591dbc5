"""Has EasyBuild read each easyconfig under a folder and name its modules; prints how many there were."""

import os
import sys

from easybuild.tools.options import set_up_configuration

folder, prefix = sys.argv[1:]
options = ["--robot-paths", folder, "--prefix", prefix, "--tmpdir", prefix, "--ignore-osdeps"]
if os.geteuid() == 0:
    options.append("--allow-use-as-root-and-accept-consequences")
set_up_configuration(args=options, silent=True)

from easybuild.framework.easyconfig.easyconfig import EasyConfig  # noqa: E402 (it needs the configuration)

modules = []
for parent, folders, names in os.walk(folder):
    folders[:] = [name for name in folders if name != "__archive__"]
    for name in names:
        if name.endswith(".eb"):
            recipe = EasyConfig(os.path.join(parent, name), validate=False)
            modules.append((recipe.full_mod_name, [each["full_mod_name"] for each in recipe.dependencies()]))
print(len(modules))
