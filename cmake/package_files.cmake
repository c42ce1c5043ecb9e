# Run by the installation, with the variables that package.cmake sets.
file(READ ${source}/config/weir.service unit)
string(REPLACE /usr/bin/weir ${installed_program} unit "${unit}")
file(WRITE ${made}/weir.service "${unit}")

# The example, with the system's state directory and nothing watched yet.
file(READ ${source}/config/weir.toml config)
string(REGEX REPLACE "# state_dir = [^\n]*" "state_dir = \"/var/lib/weir\"" config "${config}")
string(REGEX REPLACE "\n(domains|brands) = " "\n# \\1 = " config "${config}")
file(WRITE ${made}/weir.toml "${config}")

execute_process(COMMAND ${built_program} manual COMMAND gzip -9n OUTPUT_FILE ${made}/weir.1.gz COMMAND_ERROR_IS_FATAL ANY)
