blocksmith_layer(build USES host plugins store lmod resolve sources suites toolchain)
