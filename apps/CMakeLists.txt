configure_file(gpudsp.in gpudsp @ONLY)
configure_file(env.sh.in env.sh @ONLY)
install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/gpudsp DESTINATION bin)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/env.sh DESTINATION share/gpudsp)
