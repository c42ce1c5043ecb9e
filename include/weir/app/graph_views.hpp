#pragma once

#include <ostream>

#include "weir/store/reports.hpp"

/// Ways to print what `store::read_neighbourhood` gives.
namespace weir::app {

/// Each edge appears once, and each entity is entered where it is nearest to the start.
void print_tree(std::ostream& out, const store::Report& neighbourhood);
/// For Graphviz.
void print_dot(std::ostream& out, const store::Report& neighbourhood);

}  // namespace weir::app
