"""What Blocksmith starts to run a site's hooks.py. Being a script puts our `easybuild` first on the path."""

from blocksmith_bridge.server import serve

serve()
