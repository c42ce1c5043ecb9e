#include "weir/store/connection.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <utility>

#include <fcntl.h>
#include <libpq-fe.h>
#include <pqxx/pqxx>
#include <sys/socket.h>
#include <unistd.h>

#include "weir/model/text.hpp"
#include "weir/runtime/rejected.hpp"

namespace weir::store {
namespace {

using Options = std::map<std::string, std::string>;

/// Local to each transaction, so that they hold behind a connection pooler too.
constexpr auto transaction_settings =
    "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL statement_timeout = '30s';"
    "SET LOCAL lock_timeout = '15s'; SET LOCAL idle_in_transaction_session_timeout = '10s';"
    "SET LOCAL bytea_output = hex; SET LOCAL TimeZone = 'UTC'; SET LOCAL jit = off";

Options parse_url(const std::string& url) {
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> parsed{PQconninfoParse(url.c_str(), nullptr),
                                                                            PQconninfoFree};
  if (!parsed) throw std::invalid_argument{"it is not a libpq connection string, such as postgresql://user@host/weir"};
  Options options;
  for (const PQconninfoOption* option = parsed.get(); option->keyword != nullptr; ++option) {
    if (option->val != nullptr) options[option->keyword] = option->val;
  }
  return options;
}

std::string to_text(const Options& options) {
  std::string text;
  for (const auto& [keyword, value] : options) {
    text += keyword + "='";
    for (const char c : value) text += c == '\'' || c == '\\' ? std::string{'\\', c} : std::string{c};
    text += "' ";
  }
  return text;
}

std::string with_defaults(const std::string& url) {
  Options options = parse_url(url);
  options.insert({{"connect_timeout", "5"},
                  {"keepalives_idle", "30"},
                  {"tcp_user_timeout", "30000"},
                  {"fallback_application_name", "weir"}});
  options["client_encoding"] = "UTF8";
  return to_text(options);
}

std::string first_line(std::string_view message) {
  // libpqxx 6 trips over the closed connection while it builds the real error.
  if (message.starts_with("Could not obtain client encoding")) return "the connection was lost";
  message = model::take_until(message, '\n');
  if (constexpr std::string_view severity = "ERROR:"; message.starts_with(severity))
    message.remove_prefix(severity.size());
  return model::printable(model::trim(message), 500);
}

constexpr std::string_view query_canceled_sqlstate = "57014";

/// Cardinality, data, constraint and limit errors would come back on every retry.
bool is_fault_of_data(std::string_view sqlstate) {
  return std::ranges::any_of(std::array{"21", "22", "23", "54"}, [&](auto kind) { return sqlstate.starts_with(kind); });
}

class PqxxTransaction final : public Transaction {
 public:
  explicit PqxxTransaction(pqxx::connection& connection) : work_{connection} { work_.exec(transaction_settings); }
  void commit() { work_.commit(); }

 private:
  static constexpr std::size_t max_parameters = 16;

  Rows execute(std::string_view sql, std::span<const Value> parameters) override {
    Rows rows;
    for (const auto& row : send(std::string{sql}, parameters)) {
      std::vector<Value> fields;
      for (const auto& field : row) fields.push_back(field.is_null() ? Value{} : Value{field.c_str()});
      rows.emplace_back(std::move(fields));
    }
    return rows;
  }

  /// Spreads the parameters into arguments, the one way to pass them that every version of libpqxx has.
  template <class... Texts>
  pqxx::result send(const std::string& sql, std::span<const Value> rest, Texts... texts) {
    if (rest.empty()) return sizeof...(Texts) == 0 ? work_.exec(sql) : work_.exec_params(sql, texts...);
    if constexpr (sizeof...(Texts) < max_parameters) {
      const Value& next = rest.front();
      return send(sql, rest.subspan(1), texts..., next ? next->c_str() : nullptr);
    }
    throw std::logic_error{"too many parameters"};
  }

  pqxx::work work_;
};

}  // namespace

void validate_url(const std::string& url) {
  // An unescaped password spills into the host or the port, and would then appear in error messages.
  Options options = parse_url(url);
  if (options["host"].find('@', 1) != std::string::npos || options["dbname"].contains('@') ||
      options["port"].find_first_not_of("0123456789,") != std::string::npos) {
    throw std::invalid_argument{"its host or port is not valid; in a password, write @ as %40 and / as %2F"};
  }
}

std::string describe_url(const std::string& url) {
  Options options = parse_url(url);
  const std::string& host = options["host"].empty() ? options["hostaddr"] : options["host"];
  if (host.empty()) return "libpq's default server";
  return options["port"].empty() ? host : host + ':' + options["port"];
}

ClientAccess access_for(const std::string& url) {
  Options options = parse_url(url);
  if (options.contains("sslpassword"))
    throw std::runtime_error{
        "database.url has an sslpassword, which would show in the list of processes; put it in a service file"};
  const auto password = options.extract("password");
  return {.url = to_text(options), .password = password ? std::optional{password.mapped()} : std::nullopt};
}

struct Connection::Link {
  struct Session {
    explicit Session(const std::string& url) : connection{url}, no_notices{connection} {}
    pqxx::connection connection;
    pqxx::quiet_errorhandler no_notices;
  };

  pqxx::connection& open() {
    if (session) return session->connection;
    if (endpoint.prepare) endpoint.prepare();
    session = std::make_unique<Session>(with_defaults(endpoint.url));
    const std::scoped_lock lock{mutex};
    // A duplicate, because libpq closes its own when the server goes, and the number could be reused.
    socket = fcntl(session->connection.sock(), F_DUPFD_CLOEXEC, 0);
    return session->connection;
  }

  void close() {
    session.reset();
    const std::scoped_lock lock{mutex};
    if (socket >= 0) ::close(std::exchange(socket, -1));
  }

  Endpoint endpoint;
  std::unique_ptr<Session> session;
  std::mutex mutex;
  int socket = -1;
};

Connection::Connection(Endpoint endpoint) : link_{std::make_unique<Link>()} { link_->endpoint = std::move(endpoint); }

Connection::~Connection() { link_->close(); }

void Connection::transact(const Work& work) {
  // libpqxx 6 would reconnect by itself and lose the transaction's locks, so a failed connection is never reused.
  const auto give_up = [this](const std::exception& error) {
    link_->close();
    return Unavailable{first_line(error.what())};
  };
  try {
    PqxxTransaction transaction{link_->open()};
    work(transaction);
    transaction.commit();
  } catch (const pqxx::sql_error& error) {
    if (is_fault_of_data(error.sqlstate())) throw runtime::Rejected{first_line(error.what())};
    if (error.sqlstate() == query_canceled_sqlstate) throw TimedOut{give_up(error).what()};
    throw give_up(error);
  } catch (const pqxx::failure& error) {
    throw give_up(error);
  }
}

void Connection::interrupt() {
  const std::scoped_lock lock{link_->mutex};
  if (link_->socket >= 0) shutdown(link_->socket, SHUT_RDWR);
}

}  // namespace weir::store
