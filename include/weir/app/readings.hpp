#pragma once

#include "weir/app/metrics.hpp"
#include "weir/runtime/circuit.hpp"
#include "weir/store/meters.hpp"
#include "weir/web/certstream.hpp"

/// The series of parts that keep their own counts.
namespace weir::app {

void read_circuit(const runtime::Circuit& circuit, runtime::TimePoint now, Scrape& scrape);
void read_pipeline(const runtime::Topology& topology, Scrape& scrape);
void read_queue(const store::Queue& queue, Scrape& scrape);
void read_certstream(const web::Certstream& certstream, Scrape& scrape);

}  // namespace weir::app
