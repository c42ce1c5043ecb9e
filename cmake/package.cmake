# What cmake --install puts in place, and the Debian package, which adds the files in /etc.
include(GNUInstallDirs)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME daemon)
set(made ${PROJECT_BINARY_DIR}/packaged)

# These are made when installing, since only then are the prefix and the program at hand.
install(CODE "
  set(source [[${PROJECT_SOURCE_DIR}]])
  set(made [[${made}]])
  set(built_program [[$<TARGET_FILE:weir>]])
  set(installed_program \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_BINDIR}/weir\")
  include([[${CMAKE_CURRENT_LIST_DIR}/package_files.cmake]])")

install(TARGETS weir)
# The compiler's own libraries are newer than Debian's, so they come along.
set_target_properties(weir weir-sim PROPERTIES INSTALL_RPATH $ORIGIN/../lib/weir BUILD_WITH_INSTALL_RPATH ON)
foreach(library IN ITEMS libstdc++.so.6 libgcc_s.so.1)
  find_library(WEIR_${library} ${library} PATHS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} NO_DEFAULT_PATH REQUIRED)
  file(REAL_PATH ${WEIR_${library}} file)
  install(FILES ${file} DESTINATION lib/weir RENAME ${library})
endforeach()
install(FILES ${made}/weir.service DESTINATION lib/systemd/system)
install(FILES config/weir.sysusers DESTINATION lib/sysusers.d RENAME weir.conf)
install(FILES ${made}/weir.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES config/completion/weir.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME weir)
install(FILES config/completion/weir.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions RENAME _weir)
install(FILES ${made}/weir.toml config/prometheus/rules.yml config/grafana/weir.json
        DESTINATION ${CMAKE_INSTALL_DATADIR}/weir)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR})

install(FILES ${made}/weir.toml DESTINATION /etc/weir PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ
        COMPONENT system EXCLUDE_FROM_ALL)
install(DIRECTORY DESTINATION /etc/weir/credentials
        DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
        COMPONENT system EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_ALL daemon system)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PACKAGE_CONTACT "The weir project <weir@example.invalid>" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Certificate Transparency and OSINT monitor")
set(CPACK_PACKAGE_DESCRIPTION "weir reads every Certificate Transparency log, and polls Shodan, VirusTotal,
ARES and iTunes. It reports what concerns your domains, brands, hosts,
companies and apps, and can show that it missed nothing.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "adduser, ca-certificates, postgresql (>= 13), publicsuffix")
file(GLOB CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/config/debian/*)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
