#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

#include <boost/asio/post.hpp>

#include "transport.hpp"

namespace weir::net {

/// The connections that are waiting for their clients, oldest first.
class Lobby {
 public:
  /// Its connection is in the lobby for as long as it lasts.
  class Seat {
   public:
    Seat(Lobby& lobby, const std::shared_ptr<Transport>& transport) : lobby_{lobby} {
      const std::scoped_lock lock{lobby_.mutex_};
      number_ = ++lobby_.seats_given_;
      lobby_.waiting_.emplace(number_, transport);
    }
    Seat(const Seat&) = delete;
    Seat& operator=(const Seat&) = delete;

    ~Seat() {
      const std::scoped_lock lock{lobby_.mutex_};
      lobby_.waiting_.erase(number_);
    }

   private:
    Lobby& lobby_;
    std::uint64_t number_ = 0;
  };

  /// Returns false if there is none.
  bool close_oldest() {
    const std::scoped_lock lock{mutex_};
    if (waiting_.empty()) return false;
    const std::shared_ptr<Transport> oldest = waiting_.extract(waiting_.begin()).mapped();
    boost::asio::post(oldest->get_executor(), [oldest] { oldest->close(); });
    return true;
  }

 private:
  std::mutex mutex_;
  std::map<std::uint64_t, std::shared_ptr<Transport>> waiting_;
  std::uint64_t seats_given_ = 0;
};

}  // namespace weir::net
