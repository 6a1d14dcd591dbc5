cmake_minimum_required(VERSION 3.10)
project(site_easyblocks CXX)

find_package(Blocksmith 0.1 REQUIRED)
blocksmith_add_plugin(site greeter.cpp)
