"""A hook that has EasyBuild read each easyconfig of its robot path and name its modules; prints how many there were."""

import os
import sys

from easybuild.framework.easyconfig.easyconfig import EasyConfig
from easybuild.tools.config import build_option


def start_hook():
    modules = []
    for parent, folders, names in os.walk(build_option("robot_path")[0]):
        folders[:] = [name for name in folders if name != "__archive__"]
        for name in names:
            if name.endswith(".eb"):
                recipe = EasyConfig(os.path.join(parent, name), validate=False)
                modules.append((recipe.full_mod_name, [each["full_mod_name"] for each in recipe.dependencies()]))
    print(len(modules))
    sys.exit(0)
