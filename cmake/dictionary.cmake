# Writes SCOWL's English words as string literals, one word a line: common_words.inc and words.inc.
find_path(WEIR_SCOWL_DIR english-words.10 PATHS /usr/share/dict/scowl REQUIRED)

function(weir_word_list name)
  set(words "")
  foreach(list IN LISTS ARGN)
    file(STRINGS ${WEIR_SCOWL_DIR}/${list} more REGEX "^[A-Za-z][a-z][a-z]+$" ENCODING UTF-8)
    list(APPEND words ${more})
  endforeach()
  string(TOLOWER "${words}" words)
  list(REMOVE_DUPLICATES words)
  list(JOIN words "\n" words)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/${name}.inc CONTENT "R\"(@words@)\"\n" @ONLY)
endfunction()

set(common english-words.10 english-words.20 american-words.10 american-words.20)
weir_word_list(common_words ${common})
weir_word_list(words ${common} english-words.35 english-words.40 english-words.50 american-words.35 american-words.50
               english-upper.10 english-upper.35 english-upper.40 english-upper.50)
