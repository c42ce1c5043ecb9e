#pragma once

#include "weir/net/http.hpp"

namespace weir::net {

/// A response that passes its request's `max_body`, as it is sent or once it is inflated.
class TooLarge : public Error {
 public:
  using Error::Error;
};

}  // namespace weir::net
