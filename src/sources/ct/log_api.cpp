#include "weir/sources/ct/log_api.hpp"

#include <bit>
#include <utility>

#include <fmt/format.h>

#include "weir/net/url.hpp"
#include "weir/sources/ct/merkle.hpp"
#include "weir/sources/ct/rfc6962.hpp"
#include "weir/sources/ct/tiles.hpp"

namespace weir::sources::ct {
namespace {

using model::Frontier;
using model::TreeHead;
using runtime::Task;
using Kind = Fetcher::Kind;

class HttpLog : public LogApi {
 public:
  HttpLog(model::LogInfo log, Fetcher& fetcher) : log_{std::move(log)}, verifier_{log_.key}, fetcher_{fetcher} {}

 protected:
  template <class Parse, class Value = std::invoke_result_t<Parse, std::string&>>
  Task<std::optional<Value>> get(Kind kind, std::string path, Parse parse) {
    std::optional<Value> value;
    co_await fetcher_.get(kind, log_.url + path, [&](std::string& body) { value = parse(body); });
    co_return value;
  }

  [[nodiscard]] const model::LogInfo& log() const { return log_; }
  [[nodiscard]] const HeadVerifier& verifier() const { return verifier_; }

 private:
  model::LogInfo log_;
  HeadVerifier verifier_;
  Fetcher& fetcher_;
};

class Rfc6962Log final : public HttpLog {
 public:
  using HttpLog::HttpLog;

  Task<std::optional<TreeHead>> head() override {
    return get(Kind::head, "ct/v1/get-sth",
               [this](std::string& body) { return rfc6962::parse_head(body, verifier()); });
  }

  Task<std::optional<Leaves>> entries(model::Range range, std::uint64_t /*tree_size*/, Extras extras) override {
    return get_entries(Kind::page, range, extras);
  }

  Task<std::optional<Frontier>> tree_at(TreeHead head) override {
    if (head.size == 0) co_return Frontier{};
    const std::uint64_t last = head.size - 1;
    const auto leaves = co_await get_entries(Kind::proof, {.begin = last, .end = head.size}, Extras::drop);
    if (!leaves) co_return std::nullopt;
    const model::Hash leaf = leaf_hash((*leaves)[0]);
    const auto parse = [](std::string& body) { return rfc6962::parse_proof(body, "audit_path"); };
    // Not every log has both calls, and the first finds an earlier copy of a leaf that was logged twice.
    const std::string hash = net::escape_query_value(model::to_base64(model::view(leaf)));
    for (const std::string& call :
         {"get-proof-by-hash?hash=" + hash, fmt::format("get-entry-and-proof?leaf_index={}", last)}) {
      const auto path = co_await get(Kind::proof, fmt::format("ct/v1/{}&tree_size={}", call, head.size), parse);
      if (auto tree = path ? check_inclusion(leaf, last, *path, head) : std::nullopt) co_return tree;
    }
    co_return std::nullopt;
  }

  Task<std::optional<bool>> is_prefix(TreeHead earlier, TreeHead later) override {
    return get(Kind::proof, fmt::format("ct/v1/get-sth-consistency?first={}&second={}", earlier.size, later.size),
               [earlier, later](std::string& body) {
                 return check_consistency(earlier, later, rfc6962::parse_proof(body, "consistency"));
               });
  }

 private:
  Task<std::optional<Leaves>> get_entries(Kind kind, model::Range range, Extras extras) {
    return get(kind, fmt::format("ct/v1/get-entries?start={}&end={}", range.begin, range.end - 1),
               [=](std::string& body) { return rfc6962::parse_entries(body, range.size(), extras); });
  }
};

class TiledLog final : public HttpLog {
 public:
  using HttpLog::HttpLog;

  Task<std::optional<TreeHead>> head() override {
    return get(Kind::head, "checkpoint",
               [this](std::string& body) { return tiles::parse_checkpoint(body, log(), verifier()); });
  }

  Task<std::optional<Leaves>> entries(model::Range range, std::uint64_t tree_size, Extras extras) override {
    const std::uint64_t index = range.begin / tiles::full_width;
    return get_tile(Kind::page, "data", index, std::min(tree_size - index * tiles::full_width, tiles::full_width),
                    [=](std::string& body) { return tiles::parse_data(body, range, extras); });
  }

  Task<std::optional<Frontier>> tree_at(TreeHead head) override {
    Frontier tree;
    // The unfilled tile of each level, from the top down, holds the tree's right edge.
    for (auto level = static_cast<unsigned>(std::bit_width(head.size)) / tiles::height + 1; level-- > 0;) {
      const std::uint64_t nodes = head.size >> (level * tiles::height);
      const std::uint64_t width = nodes % tiles::full_width;
      if (width == 0) continue;
      const auto hashes = co_await get_tile(
          Kind::proof, std::to_string(level), nodes / tiles::full_width, width, [width](std::string& body) {
            return std::string{model::ByteReader{body}.take(width * sizeof(model::Hash))};
          });
      if (!hashes) co_return std::nullopt;
      for (model::ByteReader reader{*hashes}; !reader.empty();) {
        append(tree, model::to_hash(reader.take(sizeof(model::Hash))), level * tiles::height);
      }
    }
    if (root_of(tree) != head.root) co_return std::nullopt;
    co_return tree;
  }

  Task<std::optional<bool>> is_prefix(TreeHead /*earlier*/, TreeHead /*later*/) override { co_return std::nullopt; }

 private:
  /// A log may delete an unfilled tile as soon as the full one exists.
  template <class Parse, class Value = std::invoke_result_t<Parse, std::string&>>
  Task<std::optional<Value>> get_tile(Kind kind, std::string level, std::uint64_t index, std::uint64_t width,
                                      Parse parse) {
    auto value = co_await get(kind, tiles::path(level, index, width), parse);
    if (!value && width < tiles::full_width)
      value = co_await get(kind, tiles::path(level, index, tiles::full_width), parse);
    co_return value;
  }
};

}  // namespace

std::unique_ptr<LogApi> LogApi::make(const model::LogInfo& log, Fetcher& fetcher) {
  if (log.protocol == model::LogProtocol::tiled) return std::make_unique<TiledLog>(log, fetcher);
  return std::make_unique<Rfc6962Log>(log, fetcher);
}

}  // namespace weir::sources::ct
