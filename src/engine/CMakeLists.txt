blocksmith_layer(engine SUBFOLDERS job actions executors steps record resume install
                 USES host plugins store lmod resolve sources suites toolchain)
