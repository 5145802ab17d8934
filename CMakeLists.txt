cmake_minimum_required(VERSION 3.25)
project(collsim VERSION 1.1.0 DESCRIPTION "A simulator of collective communication" LANGUAGES C CXX)

option(COLLSIM_UNITY_BUILD "Compile a folder at a time: quicker from clean, slower after a small change" ON)
set(COLLSIM_PYTHON "" CACHE FILEPATH "The interpreter to build the Python package for; none is built without it")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_FLAGS_SANITIZE "-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS")
set(CMAKE_C_FLAGS_SANITIZE ${CMAKE_CXX_FLAGS_SANITIZE})
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
# GCC 12 sees overlap in plain std::string concatenation (GCC bug 105329).
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
find_package(Boost CONFIG REQUIRED)
find_package(CLI11 REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)

include(cmake/unity.cmake)
include(cmake/embed.cmake)
embed_files(${PROJECT_BINARY_DIR}/builtin_files.cpp platforms/*.yaml scenarios/*.yaml sim/report/page/* sim/*.sh sim/*.c)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS sim/*.cpp)
add_library(collsim ${library_sources} ${PROJECT_BINARY_DIR}/builtin_files.cpp)
add_library(collsim::collsim ALIAS collsim)
target_include_directories(collsim PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/sim>)
target_compile_features(collsim PUBLIC cxx_std_20)
# The Python module links this same library. Without the option, that would keep GCC from inlining.
set_target_properties(collsim PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(collsim PRIVATE -fno-semantic-interposition)
target_link_libraries(collsim
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE PkgConfig::SimGrid $<BUILD_INTERFACE:Boost::headers> $<BUILD_INTERFACE:Eigen3::Eigen> pugixml::pugixml yaml-cpp)
target_link_libraries(collsim PRIVATE simdjson::simdjson ZLIB::ZLIB)
target_include_directories(collsim SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
set(common_headers <algorithm> <functional> <map> <memory> <optional> <string> <vector> <fmt/core.h> <nlohmann/json.hpp>)
target_precompile_headers(collsim PRIVATE ${common_headers})
unite_folders(collsim)
# Each collective there has a `ring` or a `linear` of its own.
file(GLOB textbook_sources sim/algorithms/*.cpp)
set_source_files_properties(${textbook_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Eigen takes as long to compile as the rest of that folder.
set_source_files_properties(sim/calibration/inference.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(NOT CMAKE_BUILD_TYPE MATCHES Rel)
  # Without optimisation, GCC cannot compile Eigen's intrinsics after fmt's `#pragma GCC optimize`.
  set_source_files_properties(sim/calibration/inference.cpp PROPERTIES COMPILE_DEFINITIONS EIGEN_DONT_VECTORIZE)
endif()

add_library(nccl-tuner-collsim MODULE plugin/nccl_tuner.c)

# The program and the Python module share the subcommands.
file(GLOB command_sources CONFIGURE_DEPENDS src/*.cpp)
add_library(collsim-commands OBJECT ${command_sources})
set_target_properties(collsim-commands PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(collsim-commands INTERFACE src)
target_link_libraries(collsim-commands PUBLIC collsim PRIVATE CLI11::CLI11)
file(RELATIVE_PATH libdir_from_bindir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(collsim-commands PRIVATE
  COLLSIM_VERSION="${PROJECT_VERSION}" COLLSIM_LIBDIR_FROM_BINDIR="${libdir_from_bindir}")
# The work is done in the library, so optimising its callers would only slow the build.
target_compile_options(collsim-commands PRIVATE -O0)
unite_folders(collsim-commands)

add_executable(collsim-cli src/program/main.cpp)
if(NOT CMAKE_BUILD_TYPE STREQUAL Sanitize) # ASan has its own operator new
  target_sources(collsim-cli PRIVATE src/program/allocation.cpp)
endif()
set_target_properties(collsim-cli PROPERTIES OUTPUT_NAME collsim)
target_link_libraries(collsim-cli PRIVATE collsim-commands)
add_dependencies(collsim-cli nccl-tuner-collsim)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
  enable_testing()
  add_subdirectory(tests)
endif()
if(COLLSIM_PYTHON)
  add_subdirectory(python)
endif()
