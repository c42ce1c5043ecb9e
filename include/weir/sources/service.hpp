#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "weir/model/observation.hpp"
#include "weir/net/http.hpp"
#include "weir/net/url.hpp"
#include "weir/sources/settings.hpp"
#include "weir/sources/verdict.hpp"

namespace weir::sources {

/// The keys of a service's table that are its own. What `use` throws becomes an error at the key's line.
class Options {
 public:
  using Use = std::function<void(const std::string&)>;

  virtual ~Options() = default;
  virtual void texts(std::string_view key, const Use& use) = 0;
  /// `use` gets the file's content.
  virtual void file(std::string_view key, const Use& use) = 0;
  virtual void number(std::string_view key, std::uint64_t& value, std::int64_t least, std::int64_t most) = 0;
};

/// An adapter: it builds requests and reads responses, and knows nothing of breakers, retries, quotas or SQL.
/// Once configured it never changes, so any thread may use it.
class Service {
 public:
  virtual ~Service() = default;

  [[nodiscard]] const std::string& name() const { return profile.name; }
  virtual void configure(Options& /*options*/) {}

  /// What it keeps asking, given the interests.
  [[nodiscard]] virtual std::vector<model::Job> polls() const { return {}; }
  /// What the operator should know about those.
  [[nodiscard]] virtual std::vector<std::string> warnings() const { return {}; }
  /// What it can add to a finding. With its follow-ups, that is a bounded number of calls.
  [[nodiscard]] virtual std::vector<model::Job> enrich(const model::Lead& /*lead*/) const { return {}; }
  /// What a person means. `kind` is one of the profile's, or empty. Throws `std::invalid_argument`.
  [[nodiscard]] virtual model::Job interpret(const std::string& query, const std::string& kind) const = 0;

  /// For a job that needs no HTTP call: does it.
  [[nodiscard]] virtual std::optional<Verdict> perform_locally(const model::Job& /*job*/) const { return std::nullopt; }
  [[nodiscard]] virtual net::Request request(const model::Job& job) const = 0;
  [[nodiscard]] virtual Verdict classify(const model::Job& job, const net::Response& response) const = 0;
  /// For a response that is an answer. Throws `model::Malformed` if it makes no sense.
  [[nodiscard]] virtual model::Observation read(const model::Job& job, const net::Response& response) const = 0;
  /// The findings that a poll's changes deserve. At the `baseline`, everything is new.
  [[nodiscard]] virtual std::vector<model::Finding> assess(const model::Question& /*question*/,
                                                           const std::vector<model::Change>& /*changes*/,
                                                           bool /*baseline*/) const {
    return {};
  }

  /// For jobs that need a route: the job whose summary lists the servers, if that must be asked first.
  [[nodiscard]] virtual std::optional<model::Job> directory() const { return std::nullopt; }
  /// Each question's base URL, which becomes its cursor, or empty if no server has it.
  [[nodiscard]] virtual std::vector<std::string> route(const std::vector<model::Question>& /*questions*/,
                                                       const std::string& /*directory*/) const {
    return {};
  }

  using Summaries = std::function<std::vector<std::string>()>;
  /// A summary of one list, made up from the stored ones of that kind, which `earlier` reads, and whatever else is at
  /// hand.
  [[nodiscard]] virtual std::optional<std::string> answer_locally(const model::Question& /*question*/,
                                                                  const Summaries& /*earlier*/) const {
    return std::nullopt;
  }

  Profile profile;
  Interests interests;

 protected:
  explicit Service(Profile defaults) : profile{std::move(defaults)} {}

  [[nodiscard]] model::Job ask(std::string kind, std::string subject, bool paid = false) const;
  /// A watched job, to be asked each `poll_interval`.
  [[nodiscard]] model::Job poll(model::Job job) const;
  /// A job for a finding, which a day-old answer makes needless.
  [[nodiscard]] static model::Job look_into(model::Job job, int priority);
  /// Behind the job that led to it.
  [[nodiscard]] static model::Job follow_up(model::Job job, const model::Job& cause);
};

}  // namespace weir::sources
