#pragma once

#include "weir/sources/service.hpp"
#include "weir/store/sql.hpp"

/// Moves jobs to the gate that can take them.
namespace weir::lanes {

/// Gives some of a service's jobs their server, or first asks for the directory of servers.
void route_jobs(store::Transaction& transaction, const sources::Service& service);

/// Queues a stand-in's own copies of the jobs that are waiting for the service that it stands in for.
void copy_jobs(store::Transaction& transaction, const sources::Service& stand_in);

}  // namespace weir::lanes
