#pragma once

#include <sstream>

#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace weir::test {

/// Checks a RapidCheck property from a fixed seed, so that every run tries the same cases.
template <class Property>
void expect_property(int cases, Property property) {
  rc::detail::TestParams parameters;
  parameters.seed = 2027;
  parameters.maxSuccess = cases;
  const auto result = rc::detail::checkTestable(std::move(property), rc::detail::TestMetadata{}, parameters);
  if (result.template is<rc::detail::SuccessResult>()) return;
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  FAIL() << report.str();
}

/// From `least` to `most`, both included, whatever the size of the case.
template <class Number>
Number pick(Number least, Number most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<Number>(least, most + 1));
}

}  // namespace weir::test
