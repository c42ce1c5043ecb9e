// Turns the header's explicit instantiation declarations into definitions.
#define WEIR_FORMAT_LINKAGE
#include "extern_format.hpp"
