# An example of a stack file, over the recipes that come with Blocksmith. See docs/clusters.md.
easyconfigs:
  - googletest-1.12.1.toml
  - binutils-2.40.toml:
      options:
        skip-test-step: true
        job-cores: 8
