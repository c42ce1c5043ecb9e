#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "weir/model/ct.hpp"
#include "weir/runtime/signal.hpp"
#include "weir/sources/ct/leaf.hpp"

namespace weir::sources::ct {

/// How an adapter reaches its log. Breakers, pacing and retries are the implementation's business.
class Fetcher {
 public:
  enum class Kind : std::uint8_t { head, page, proof };
  /// Throws `Malformed` for a body that it cannot use.
  using Read = std::function<void(std::string& body)>;

  virtual ~Fetcher() = default;

  /// Returns false if the log says that it has no such thing. Throws if there was no answer or `read` threw.
  virtual runtime::Task<bool> get(Kind kind, std::string url, Read read) = 0;
};

/// One log, in either protocol. Each call returns nothing if the log does not have, or not yet, what was asked for.
class LogApi {
 public:
  /// Throws `Malformed` if the log's key cannot be used.
  [[nodiscard]] static std::unique_ptr<LogApi> make(const model::LogInfo& log, Fetcher& fetcher);
  virtual ~LogApi() = default;

  virtual runtime::Task<std::optional<model::TreeHead>> head() = 0;
  /// A prefix of `range`, which must not cross a tile's edge. `tree_size` is that of the newest head.
  virtual runtime::Task<std::optional<Leaves>> entries(model::Range range, std::uint64_t tree_size, Extras extras) = 0;
  /// The tree that `head` signs, checked against its root: what verifying needs in order to start there.
  virtual runtime::Task<std::optional<model::Frontier>> tree_at(model::TreeHead head) = 0;
  /// Whether the log proves that `earlier` is a prefix of `later`. A tiled log has no such call.
  virtual runtime::Task<std::optional<bool>> is_prefix(model::TreeHead earlier, model::TreeHead later) = 0;
};

}  // namespace weir::sources::ct
