#include <blocksmith/plugin.hpp>

using namespace blocksmith;

// Its archive has pax headers that GNU tar refuses, and that are no trouble to the engine.
BLOCKSMITH_PLUGIN(plugin) {
    plugin.easyblock("nose", "nose, as any other Python package").extends("PythonPackage");
}
