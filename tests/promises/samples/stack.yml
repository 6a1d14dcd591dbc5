easyconfigs:
  - sample-1.0.toml:
      options:
        parallel: 1
