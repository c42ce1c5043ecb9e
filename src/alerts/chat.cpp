#include "chat.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "weir/model/json_text.hpp"
#include "weir/model/text.hpp"

namespace weir::alerts {
namespace {

/// In bytes, so that title and body together fit Discord's 2,000 characters, the least of the limits.
constexpr std::size_t longest_title = 250;
constexpr std::size_t longest_line = 300;
constexpr std::size_t longest_body = 1600;

/// Every service marks up text in its own way, and previews links. So beyond each one's means of quoting, the
/// characters that any of them acts on are replaced by ones that only look alike.
std::string disarm(std::string_view outside, std::size_t limit) {
  std::string text = model::printable(outside, limit);
  for (const auto& [active, inert] : std::initializer_list<std::pair<const char*, const char*>>{{"[", "⟦"},
                                                                                                {"]", "⟧"},
                                                                                                {"<", "‹"},
                                                                                                {">", "›"},
                                                                                                {"`", "ˋ"},
                                                                                                {"*", "∗"},
                                                                                                {"_", "ˍ"},
                                                                                                {"~", "∼"},
                                                                                                {"|", "¦"},
                                                                                                {"\\", "⧵"},
                                                                                                {"&", "＆"},
                                                                                                {"#", "♯"},
                                                                                                {"{", "❴"},
                                                                                                {"@", "(at)"},
                                                                                                {"。", "."},
                                                                                                {"．", "."},
                                                                                                {"｡", "."},
                                                                                                {"://", "[:]//"}}) {
    boost::replace_all(text, active, inert);
  }
  std::string defanged;
  for (std::size_t i = 0; i < text.size(); ++i) {
    // Before a bracket, "[.]" would itself be a link.
    const bool joins = text[i] == '.' && i + 1 < text.size() && text[i + 1] != ' ' && text[i + 1] != '(';
    defanged += joins ? "[.]" : text.substr(i, 1);
  }
  return model::printable(defanged, limit);
}

struct Card {
  std::string title;
  std::vector<std::string> lines;
  /// Ours, and never cut.
  std::string footer;

  void add(std::string_view outside) {
    std::string line = disarm(outside, longest_line);
    if (body().size() + line.size() < longest_body) lines.push_back(std::move(line));
  }
  [[nodiscard]] std::string body() const {
    return fmt::format("{}{}{}", fmt::join(lines, "\n"), lines.empty() ? "" : "\n", footer);
  }
};

std::string format_kind(std::string kind) {
  std::ranges::replace(kind, '_', ' ');
  return kind;
}

Card card_for_finding(const Message& message) {
  const Message& finding = message.at("finding");
  const auto text = [&](const char* name) {
    return finding.contains(name) && finding[name].is_string() ? finding[name].get<std::string>() : "";
  };
  Card card{
      .title = disarm(fmt::format("{}{} {}: {}", message.at("type") == "test" ? "TEST " : "", format_kind(text("kind")),
                                  model::serialize_json(finding.at("score")), text("subject")),
                      longest_title),
      .footer = fmt::format("weir findings show {} (alert {})", model::serialize_json(finding.at("id")),
                            message.at("id").get<std::string>())};
  if (finding.at("id") == 0) card.footer = "alert " + message.at("id").get<std::string>();
  for (const Message& reason : finding.at("reasons")) card.add("• " + reason.get<std::string>());
  if (message.contains("sibling_count")) {
    card.add(fmt::format("Other findings under {}: {}", message.at("parent_domain").get<std::string>(),
                         message.at("sibling_count").get<std::int64_t>()));
  }
  if (!text("issuer").empty()) card.add("Issuer: " + text("issuer"));
  if (!text("log").empty())
    card.add(fmt::format("Log: {}, entry {}", text("log"), model::serialize_json(finding.at("index"))));
  return card;
}

std::string format_finding_count(const Message& message) {
  const std::size_t count = message.at("count");
  return fmt::format("{} {}", count, count == 1 ? "finding" : "findings");
}

void add_alert_lines(Card& card, const Message& message) {
  for (const Message& alert : message.at("alerts")) {
    const Message& finding = alert.at("finding");
    card.add(fmt::format("• {} {}: {} (finding {})", format_kind(finding.at("kind")),
                         model::serialize_json(finding.at("score")), finding.at("subject").get<std::string>(),
                         model::serialize_json(finding.at("id"))));
  }
  const std::size_t count = message.at("count");
  if (card.lines.size() < count) card.lines.push_back(fmt::format("and {} more", count - card.lines.size()));
}

Card make_digest_card(const Message& message) {
  std::vector<std::string> kind_counts;
  const Message kinds = message.value("kinds", Message::object());
  for (const auto& [kind, count] : kinds.items())
    kind_counts.push_back(fmt::format("{} {}", count.get<std::int64_t>(), format_kind(kind)));
  Card card{.title = fmt::format("digest: {}{}", format_finding_count(message),
                                 message.at("urgent") == true ? " in a short time" : " that did not alert singly"),
            .footer = fmt::format("{}{}weir findings list --status new (digest {})", fmt::join(kind_counts, ", "),
                                  kind_counts.empty() ? "" : ": ", message.at("id").get<std::string>())};
  add_alert_lines(card, message);
  return card;
}

Card make_retraction_card(const Message& message) {
  Card card{.title = "retracted: " + format_finding_count(message),
            .footer = fmt::format("A log served a certificate that its verified entries do not hold (retraction {})",
                                  message.at("id").get<std::string>())};
  add_alert_lines(card, message);
  return card;
}

Card make_card(const Message& message) {
  if (message.at("type") == "digest") return make_digest_card(message);
  return message.at("type") == "retraction" ? make_retraction_card(message) : card_for_finding(message);
}

Message for_slack(const Card& card) {
  const auto section = [](const std::string& text) {
    return Message{{"type", "section"}, {"text", {{"type", "plain_text"}, {"text", text}, {"emoji", false}}}};
  };
  return {{"text", card.title},
          {"mrkdwn", false},
          {"unfurl_links", false},
          {"unfurl_media", false},
          {"blocks", {section(card.title), section(card.body())}}};
}

Message for_teams(const Card& card) {
  Message body = Message::array();
  const auto add = [&](const std::string& text, const char* weight) {
    body.push_back({{"type", "RichTextBlock"},
                    {"inlines", Message::array({{{"type", "TextRun"}, {"text", text}, {"weight", weight}}})}});
  };
  add(card.title, "Bolder");
  for (const std::string& line : card.lines) add(line, "Default");
  add(card.footer, "Lighter");
  return {
      {"type", "message"},
      {"attachments", Message::array({{{"contentType", "application/vnd.microsoft.card.adaptive"},
                                       {"content", {{"type", "AdaptiveCard"}, {"version", "1.4"}, {"body", body}}}}})}};
}

}  // namespace

Message chat_payload(Kind kind, const Message& message) {
  Card card = make_card(message);
  card.title.insert(0, "weir: ");
  if (kind == Kind::slack) return for_slack(card);
  if (kind == Kind::teams) return for_teams(card);
  const std::string markdown = fmt::format("**{}**\n```\n{}\n```", card.title, card.body());
  if (kind == Kind::mattermost) return {{"text", markdown}};
  constexpr int suppress_embeds = 4;
  return {{"content", markdown}, {"flags", suppress_embeds}, {"allowed_mentions", {{"parse", Message::array()}}}};
}

}  // namespace weir::alerts
