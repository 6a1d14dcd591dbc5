find_package(Boost 1.81 CONFIG REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(Threads REQUIRED)
find_path(PCRE2_INCLUDE_DIR pcre2.h REQUIRED)
find_library(PCRE2_LIBRARY pcre2-8 REQUIRED)

blocksmith_layer(system FORMATS USES sdk
                 LIBRARIES Boost::headers OpenSSL::Crypto Threads::Threads "${PCRE2_LIBRARY}" ${CMAKE_DL_LIBS})
target_include_directories(blocksmith_system SYSTEM PRIVATE "${PCRE2_INCLUDE_DIR}")

if(Boost_VERSION VERSION_GREATER_EQUAL 1.86) # no longer headers alone
  find_package(Boost CONFIG REQUIRED COMPONENTS process)
  target_link_libraries(blocksmith_system PRIVATE Boost::process)
endif()
