#pragma once

#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include "weir/model/json_text.hpp"
#include "weir/store/reports.hpp"

namespace weir::store {

/// Each row as an object, with the columns in their order. `with` is a WITH clause for `sql`, which may write.
template <class... Arguments>
Report select_from(Transaction& transaction, std::string_view with, std::string_view sql,
                   const Arguments&... arguments) {
  Report objects = Report::array();
  for (const Row& row : transaction.query(
           std::string{with} + " SELECT row_to_json(r) FROM (" + std::string{sql} + ") r", arguments...)) {
    objects.push_back(model::deserialize_ordered_json(row.text(0)));
  }
  return objects;
}

template <class... Arguments>
Report select(Transaction& transaction, std::string_view sql, const Arguments&... arguments) {
  return select_from(transaction, "", sql, arguments...);
}

}  // namespace weir::store
