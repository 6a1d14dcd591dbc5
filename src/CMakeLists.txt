# Lowest first: a folder includes only folders before it. They are grouped by how fast their code must be. A group much
# larger than the engine would need more memory, and keep a machine with many cores waiting.
add_subdirectory(sdk)
blocksmith_library(base usually system document)
blocksmith_library(site lightly settings host lmod sources plugins)
blocksmith_library(reading fully needs recipe contents)
blocksmith_library(planning usually toolchain resolve rules plan)
blocksmith_library(results lightly suites store cache report bridge)
blocksmith_library(engine lightly engine)
blocksmith_library(installs lightly tree audit)
blocksmith_library(commands barely port schedule forge cluster workflow cli)
