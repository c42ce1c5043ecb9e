#pragma once

#include <optional>
#include <string>

#include "../reading.hpp"

/// Reads ARES's descriptions of companies.
namespace weir::sources::ares {

struct Company {
  Node node;
  std::string name;
  std::string seat;
  std::string status;
  /// Absent if the response does not say.
  std::optional<bool> insolvency_record;
  bool in_public_register = false;

  [[nodiscard]] OrderedJson summary() const;
};

/// A sole trader's seat is usually a home.
enum class Homes : bool { left_out, kept };

/// From a subject or a search's item. Nothing if it has no number or no name.
std::optional<Company> read_company(Field subject, model::Graph& graph, Homes homes);

/// The present directors, board members and owners in a company's whole history.
[[nodiscard]] Observation read_register(const std::string& company_id, Field answer);

[[nodiscard]] int score_company_change(const model::Change& change);

}  // namespace weir::sources::ares
