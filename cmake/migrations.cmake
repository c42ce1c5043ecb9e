# Writes migrations.inc: one string literal for each file in migrations/, in order.
file(GLOB migration_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/migrations/*.sql)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${migration_files})
set(migration_literals "")
foreach(migration_file IN LISTS migration_files)
  file(READ ${migration_file} migration)
  string(APPEND migration_literals "R\"weir_sql(${migration})weir_sql\",\n")
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/migrations.inc CONTENT "@migration_literals@" @ONLY)
