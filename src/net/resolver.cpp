#include "weir/net/resolver.hpp"

#include <array>
#include <chrono>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include <netdb.h>

namespace weir::net {

using std::chrono::steady_clock;

struct Resolver::State {
  struct Host {
    Answer answer;
    steady_clock::time_point fresh_until;
    bool looking = false;
    std::vector<std::weak_ptr<Waiter>> waiters;

    void tell_waiters() {
      for (const auto& weak : std::exchange(waiters, {})) {
        if (const auto waiter = weak.lock()) (*waiter)(answer);
      }
    }
  };

  void look_up(const std::string& name) {
    Answer answer = lookup(name);
    const std::scoped_lock lock{mutex};
    Host& host = hosts[name];
    if (answer.error.empty()) host.fresh_until = steady_clock::now() + std::chrono::minutes{1};
    host.answer = std::move(answer);
    host.looking = false;
    host.tell_waiters();
  }

  Lookup lookup;
  std::mutex mutex;
  std::map<std::string, Host> hosts;
};

Resolver::Answer Resolver::system_lookup(const std::string& host) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int status = getaddrinfo(host.c_str(), nullptr, &hints, &found); status != 0) {
    return {.error = gai_strerror(status)};
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner{found, freeaddrinfo};
  Answer answer;
  for (const addrinfo* one = found; one != nullptr; one = one->ai_next) {
    std::array<char, NI_MAXHOST> text{};
    if (getnameinfo(one->ai_addr, one->ai_addrlen, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST) == 0) {
      answer.addresses.emplace_back(text.data());
    }
  }
  return answer;
}

Resolver::Resolver(Lookup lookup) : state_{std::make_shared<State>()} { state_->lookup = std::move(lookup); }

Resolver::~Resolver() {
  const std::scoped_lock lock{state_->mutex};
  state_->hosts.clear();
}

void Resolver::resolve(const std::string& host, std::weak_ptr<Waiter> waiter) {
  const std::scoped_lock lock{state_->mutex};
  State::Host& known = state_->hosts[host];
  std::erase_if(known.waiters, [](const auto& old) { return old.expired(); });
  known.waiters.push_back(std::move(waiter));
  if (steady_clock::now() < known.fresh_until) return known.tell_waiters();
  if (known.looking) return;
  std::thread{[state = state_, host] { state->look_up(host); }}.detach();
  known.looking = true;
}

}  // namespace weir::net
