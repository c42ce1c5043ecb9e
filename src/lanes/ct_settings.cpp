#include "weir/lanes/ct_settings.hpp"

#include "weir/model/bytes.hpp"

namespace weir::lanes {

std::filesystem::path CtSettings::local_log_list(const std::filesystem::path& state_dir) const {
  if (!log_list_is_url()) return log_list;
  return state_dir / ("log-list-" + model::to_hex(model::view(model::sha256({log_list}))).substr(0, 12) + ".json");
}

}  // namespace weir::lanes
