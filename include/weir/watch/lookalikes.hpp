#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "weir/model/ct.hpp"
#include "weir/watch/brand.hpp"
#include "weir/watch/watchlist.hpp"

namespace weir::watch {

/// Classifies names against the brands. Any thread may use it.
class Lookalikes {
 public:
  /// `lures` add to the built-in ones. The watchlist must outlive it.
  Lookalikes(std::vector<Brand> brands, const std::vector<std::string>& lures, const Watchlist& own);
  Lookalikes(const Lookalikes&) = delete;
  Lookalikes& operator=(const Lookalikes&) = delete;
  ~Lookalikes();

  /// The strongest case against each name that has one. `notes` are told why a brand that came near has none.
  [[nodiscard]] std::vector<model::Suspect> classify(std::span<const std::string> names,
                                                     std::vector<std::string>* notes) const;

  /// Whether the registrable `domain` has a brand as a whole token, or would be a lookalike.
  [[nodiscard]] bool is_brand_domain(std::string_view domain) const;

 private:
  class Classifier;
  std::unique_ptr<const Classifier> classifier_;
};

}  // namespace weir::watch
