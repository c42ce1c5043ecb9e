#include "weir/alerts/target.hpp"

#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <openssl/hmac.h>
#include <unistd.h>

#include "chat.hpp"
#include "weir/alerts/messages.hpp"
#include "weir/model/bytes.hpp"
#include "weir/model/json_text.hpp"
#include "weir/model/output.hpp"

namespace weir::alerts {
namespace {

std::string sign(const std::string& key, const std::string& text) {
  model::Hash digest{};
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), model::as_unsigned(text), text.size(),
       reinterpret_cast<unsigned char*>(digest.data()), nullptr);
  return model::to_base64(model::view(digest));
}

}  // namespace

std::string signing_key(const std::string& secret) {
  constexpr std::string_view marker = "whsec_";
  return secret.starts_with(marker) ? model::from_base64(secret.substr(marker.size())) : secret;
}

net::Request request_for(const Target& target, const Message& message, std::chrono::system_clock::time_point now) {
  net::Request request{.url = target.url,
                       .headers = {{"Content-Type", "application/json"}},
                       .timeout = std::chrono::seconds{15},
                       .max_body = 1'000'000,
                       .body = model::to_json_line(target.is_chat() ? chat_payload(target.kind, message) : message)};
  // Otherwise Discord answers before it has saved the message.
  if (target.kind == Kind::discord) request.url += request.url.contains('?') ? "&wait=true" : "?wait=true";
  if (target.kind != Kind::webhook) return request;
  const std::string id = message.at("id");
  const std::string timestamp = std::to_string(std::chrono::system_clock::to_time_t(now));
  request.headers.insert(
      request.headers.end(),
      {{"webhook-id", id},
       {"webhook-timestamp", timestamp},
       {"webhook-signature", "v1," + sign(target.secret, fmt::format("{}.{}.{}", id, timestamp, *request.body))}});
  return request;
}

void append_lines(const std::filesystem::path& path, const Message& message) {
  std::string lines;
  for (const Message& single : singles_in(message)) lines += model::to_json_line(single) + '\n';
  const auto check = [&](bool succeeded) {
    if (!succeeded) throw std::system_error{errno, std::generic_category(), "cannot write " + path.string()};
  };
  // It is opened each time, so that it may be rotated. A pipe with no reader must not hold up the thread.
  const int descriptor = open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0640);
  check(descriptor >= 0);
  const auto close_it = [](const int* opened) { close(*opened); };
  const std::unique_ptr<const int, decltype(close_it)> closer{&descriptor};
  const off_t size_before = lseek(descriptor, 0, SEEK_END);
  for (std::string_view rest = lines; !rest.empty();) {
    const ssize_t written = write(descriptor, rest.data(), rest.size());
    // On a full disk, half a line would spoil the next one too.
    if (written < 0 && size_before >= 0) std::ignore = ftruncate(descriptor, size_before);
    check(written >= 0);
    rest.remove_prefix(static_cast<std::size_t>(written));
  }
  check(fdatasync(descriptor) == 0 || errno == EINVAL);
}

}  // namespace weir::alerts
