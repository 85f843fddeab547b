# Install rules, and the .deb and tarball of `cpack`.
include(CMakePackageConfigHelpers)

set(config_folder ${CMAKE_INSTALL_DATADIR}/cmake/hypersample)
write_basic_package_version_file(hypersample-config-version.cmake
                                 COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(TARGETS hypersample EXPORT hypersample-targets)
install(EXPORT hypersample-targets NAMESPACE hypersample:: DESTINATION ${config_folder})
install(FILES cmake/hypersample-config.cmake cmake/dependencies.cmake
              ${PROJECT_BINARY_DIR}/hypersample-config-version.cmake
        DESTINATION ${config_folder})
install(DIRECTORY include/hypersample TYPE INCLUDE)
install(DIRECTORY examples/tool/models DESTINATION ${CMAKE_INSTALL_DATADIR}/hypersample)
install(DIRECTORY examples/bodies DESTINATION ${CMAKE_INSTALL_DATADIR}/hypersample)
install(FILES LICENSE README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
if(NOT TARGET hypersample_tool)
  return()
endif()
install(TARGETS hypersample_tool)
install(PROGRAMS cmake/weights.sh TYPE BIN RENAME hypersample-weights)

# A tool that is built for this processor could crash on another, so such a build has no packages.
if(HYPERSAMPLE_NATIVE)
  file(REMOVE ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
  return()
endif()
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_VENDOR "The hypersample authors")
set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libeigen3-dev, libboost-dev")
# The tool loads FFmpeg's libraries while it runs, so dpkg-shlibdeps does not see them.
foreach(library AVFORMAT SWSCALE)
  file(REAL_PATH ${${library}_LIBRARY} versioned)
  string(REGEX REPLACE ".*/(lib[a-z]+)\\.so\\.([0-9]+).*" "\\1\\2" package ${versioned})
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", ${package}")
endforeach()
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "libavformat-dev, libdeflate-dev, libflatbuffers-dev, libpthreadpool-dev, libsimdjson-dev, libstb-dev, libswscale-dev, libtbb-dev, libtomlplusplus-dev, libturbojpeg0-dev, libxnnpack-dev, libyaml-cpp-dev, npm")
set(CMAKE_SKIP_INSTALL_ALL_DEPENDENCY ON)  # or cpack would build every test first
include(CPack)
