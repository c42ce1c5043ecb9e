#pragma once

#include <set>

#include "sim/services/service.hpp"

namespace weir::sim {

struct Person {
  std::string first_name;
  std::string last_name;
  /// YYYY-MM-DD.
  std::string born;

  bool operator==(const Person&) const = default;
};

struct Company {
  std::string ico;
  std::string name;
  std::string seat = "Vzorová 1, 10000 Příkladov";
  bool insolvent = false;
  std::vector<Person> directors;
  /// The sole partner, if any.
  std::string owner_ico;
};

/// A company, and all that the public register has ever said of it.
struct CompanyFile {
  template <class Value>
  struct Entry {
    Value value;
    std::string entered;
    /// Empty while it holds.
    std::string deleted;
  };

  Company company;
  std::vector<Entry<std::string>> names;
  std::vector<Entry<std::string>> seats;
  std::vector<Entry<Person>> directors;
  std::vector<Entry<std::string>> owners;
};

class Ares : public Service {
 public:
  Ares() : Service{{.calls = 500, .window = std::chrono::minutes{1}}} {}

  /// What a later put drops stays in the history, deleted today.
  void put(Company company);
  /// The company is then unknown, even if others are invented.
  void remove(const std::string& ico);
  /// Adds a notification batch dated today, under every data source. Batches are numbered from 1.
  void publish_changes(std::vector<std::string> icos);
  /// Makes every IČO that was not put exist, with one director.
  void set_invent(bool invent);

 private:
  struct Batch {
    std::string date;
    std::vector<std::string> icos;
  };

  [[nodiscard]] net::Response answer(const Call& call) const override;
  [[nodiscard]] net::Response too_fast() const override;

  [[nodiscard]] std::optional<CompanyFile> find(const std::string& ico) const;
  [[nodiscard]] net::Response look_up(const Call& call, const std::string& ico, bool history) const;
  [[nodiscard]] net::Response search(const Call& call) const;
  [[nodiscard]] net::Response list_batches(const Call& call) const;
  [[nodiscard]] net::Response batch(std::string_view rest) const;

  std::map<std::string, CompanyFile> files_;
  std::set<std::string> removed_;
  std::vector<Batch> batches_;
  bool invent_ = false;
};

}  // namespace weir::sim
