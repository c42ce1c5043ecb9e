#pragma once

#include <array>
#include <memory>

#include "weir/sources/service.hpp"

namespace weir::sources {

using MakeService = std::unique_ptr<Service>();

/// Each is defined in its service's folder.
MakeService make_shodan, make_internetdb, make_virustotal, make_ares, make_itunes, make_rdap, make_crtsh;

inline constexpr std::array adapters{make_shodan, make_internetdb, make_virustotal, make_ares,
                                     make_itunes, make_rdap,       make_crtsh};

}  // namespace weir::sources
