"""The names of the steps."""

FETCH_STEP, READY_STEP, EXTRACT_STEP, PATCH_STEP, PREPARE_STEP = "fetch", "ready", "extract", "patch", "prepare"
CONFIGURE_STEP, BUILD_STEP, TEST_STEP, INSTALL_STEP = "configure", "build", "test", "install"
EXTENSIONS_STEP, POSTITER_STEP, POSTPROC_STEP, SANITYCHECK_STEP = "extensions", "postiter", "postproc", "sanitycheck"
CLEANUP_STEP, MODULE_STEP, PERMISSIONS_STEP = "cleanup", "module", "permissions"
PACKAGE_STEP, TESTCASES_STEP = "package", "testcases"
