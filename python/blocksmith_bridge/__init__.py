"""Runs a site's Python for Blocksmith. The standard library only, from Python 3.6 on."""
