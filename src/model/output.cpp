#include "weir/model/output.hpp"

#include <fmt/chrono.h>

namespace weir::model {

std::string iso_time(std::int64_t seconds) { return fmt::format("{:%FT%TZ}", fmt::gmtime(seconds)); }

}  // namespace weir::model
