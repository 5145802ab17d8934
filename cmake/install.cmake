include(CMakePackageConfigHelpers)

# sim/collsim.hpp, and what it includes.
set(public_headers collsim algorithms/algorithm algorithms/registry algorithms/settings calibration/comparison
  calibration/fit calibration/measurement core/error core/json core/keys core/names core/parse core/progress core/range
  core/resources core/units core/value engine/options libraries/library libraries/release libraries/rules
  platform/calibration_record platform/job platform/machine report/comparison report/fit_summary report/formats report/tuning
  run/result_json run/simulate schedule/builder schedule/call schedule/collective schedule/runs schedule/schedule
  schedule/sequencer schedule/step_order schedule/uneven sweep/runner sweep/shard tuning/table tuning/tune
  workloads/request workloads/result workloads/trace/figures workloads/training/figures)
list(TRANSFORM public_headers REPLACE ".+" "sim/\\0.hpp")
target_sources(collsim INTERFACE FILE_SET HEADERS BASE_DIRS sim FILES ${public_headers})

install(TARGETS collsim-cli)
install(TARGETS nccl-tuner-collsim DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(TARGETS collsim EXPORT collsim-targets FILE_SET HEADERS DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/collsim)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/collsim)
write_basic_package_version_file(collsim-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT collsim-targets NAMESPACE collsim:: DESTINATION ${package_folder})
install(FILES cmake/collsim-config.cmake cmake/dependencies.cmake ${PROJECT_BINARY_DIR}/collsim-config-version.cmake
  DESTINATION ${package_folder})

# The binary holds its platforms and scenarios; these copies are for users to read and to start from.
set(data_folder ${CMAKE_INSTALL_DATADIR}/collsim)
install(DIRECTORY examples platforms plugin scenarios DESTINATION ${data_folder})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md TYPE DOC)
foreach(kind scenario platform)
  add_custom_command(TARGET collsim-cli POST_BUILD COMMAND collsim-cli schema ${kind} -o ${kind}.schema.json)
  install(FILES ${PROJECT_BINARY_DIR}/${kind}.schema.json DESTINATION ${data_folder})
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The collsim developers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
  "pkg-config, libsimgrid-dev, libfmt-dev, nlohmann-json3-dev, libpugixml-dev, libyaml-cpp-dev")
string(APPEND CPACK_DEBIAN_PACKAGE_RECOMMENDS ", libsimdjson-dev, zlib1g-dev")
include(CPack)
