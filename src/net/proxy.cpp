#include "weir/net/proxy.hpp"

#include <algorithm>

#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/asio/ip/network_v4.hpp>

#include "weir/net/http.hpp"

namespace weir::net {
namespace {

namespace ip = boost::asio::ip;

bool in_network(const std::string& host, const std::string& network_text) {
  boost::system::error_code bad_network;
  boost::system::error_code bad_address;
  const auto network = ip::make_network_v4(network_text, bad_network);
  const auto address = ip::make_address_v4(host, bad_address);
  return !bad_network && !bad_address &&
         ip::network_v4{address, network.prefix_length()}.network() == network.network();
}

bool covers(std::string_view exception, const Authority& target) {
  if (exception == "*" || in_network(target.host, std::string{exception})) return true;
  exception.remove_prefix(std::min(exception.find_first_not_of("*."), exception.size()));
  const std::string suffix = '.' + std::string{exception};
  return !exception.empty() &&
         (boost::iends_with('.' + target.host, suffix) || boost::iends_with('.' + target.text(), suffix));
}

}  // namespace

ProxyRules::ProxyRules(std::string_view https_proxy, std::string_view no_proxy) {
  if (https_proxy.empty()) return;
  const bool has_scheme = https_proxy.contains("://");
  proxy_ = Url::parse((has_scheme ? "" : "http://") + std::string{https_proxy});
  if (proxy_->tls) throw Error{"the proxy must be an http:// URL; TLS is tunnelled through it"};
  boost::split(exceptions_, no_proxy, boost::is_any_of(", "));
}

const Url* ProxyRules::proxy_for(const Url& url) const {
  const auto excepted = [&](const std::string& exception) { return covers(exception, url.authority); };
  return proxy_ && url.tls && std::ranges::none_of(exceptions_, excepted) ? &*proxy_ : nullptr;
}

}  // namespace weir::net
