find_package(Boost 1.81 CONFIG REQUIRED)
find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
find_package(Threads REQUIRED)
find_path(PCRE2_INCLUDE_DIR pcre2.h REQUIRED)
find_library(PCRE2_LIBRARY pcre2-8 REQUIRED)
add_library(openssl_headers INTERFACE)
target_include_directories(openssl_headers SYSTEM INTERFACE "${OPENSSL_INCLUDE_DIR}")

blocksmith_layer(system FORMATS USES sdk
                 LIBRARIES Boost::headers openssl_headers Threads::Threads "${PCRE2_LIBRARY}" ${CMAKE_DL_LIBS})
blocksmith_loads(LIBCRYPTO_FOLDER "${OPENSSL_CRYPTO_LIBRARY}")
target_include_directories(${library} SYSTEM PRIVATE "${PCRE2_INCLUDE_DIR}")

if(Boost_VERSION VERSION_GREATER_EQUAL 1.86) # no longer headers alone
  find_package(Boost CONFIG REQUIRED COMPONENTS process)
  target_link_libraries(${library} PRIVATE Boost::process)
endif()
