#pragma once

#include <set>

#include "sim/services/service.hpp"

namespace weir::sim {

struct App {
  std::uint64_t id = 0;
  std::string title;
  std::uint64_t developer_id = 0;
  std::string developer;
  /// Two letters, or empty for every country.
  std::string country;
};

/// A search for software is as loose as can be: it finds every app of the country.
class Itunes : public Service {
 public:
  Itunes() : Service{{.calls = 20, .window = std::chrono::minutes{1}}} {}

  void put(App app);
  void remove(std::uint64_t id);
  void put_album(const std::string& name, const std::string& artist);
  void remove_album(const std::string& name, const std::string& artist);

 private:
  [[nodiscard]] net::Response answer(const Call& call) const override;
  [[nodiscard]] net::Response too_fast() const override { return {.status = 403}; }

  [[nodiscard]] std::vector<App> apps_in(const std::string& country) const;
  [[nodiscard]] net::Response search(const Call& call, const std::string& country) const;
  [[nodiscard]] net::Response look_up(const Call& call, const std::string& country) const;

  std::map<std::uint64_t, App> apps_;
  /// Name and artist.
  std::set<std::pair<std::string, std::string>> albums_;
};

}  // namespace weir::sim
