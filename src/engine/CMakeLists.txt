blocksmith_layer(engine SUBFOLDERS job actions executors steps record resume caching install
                 FORMATS actions/action_format.cpp steps/script_hook.cpp install/protocol.cpp
                 USES bridge cache host plugins store lmod report resolve sources suites toolchain)
