blocksmith_plugin(keep_licenses "${PROJECT_BINARY_DIR}/examples" keep_licenses.cpp)
