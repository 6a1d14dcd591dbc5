"""Blocksmith's own package under EasyBuild's names, for a site's hooks.py. docs/python-hooks.md lists them."""
