"""What a site's naming scheme builds on. Blocksmith names flat and hierarchical modules by itself, without these."""
