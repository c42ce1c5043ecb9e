#pragma once

#include <format>

// <chrono>, <filesystem> and <ostream> include <format>, whose implementation GCC then instantiates in every file,
// whether it is used or not. libstdc++ 16 prevents that with these declarations, but only in C++20 mode.
// extern_format.cpp has the C++23 definitions.
#if !defined(__clang__) && _GLIBCXX_RELEASE == 16
#ifndef WEIR_FORMAT_LINKAGE
#define WEIR_FORMAT_LINKAGE extern
#endif
namespace std::__format {
WEIR_FORMAT_LINKAGE template _Sink_iter<char> __do_vformat_to(_Sink_iter<char>, string_view, format_context&);
WEIR_FORMAT_LINKAGE template _Sink_iter<wchar_t> __do_vformat_to(_Sink_iter<wchar_t>, wstring_view, wformat_context&);
}  // namespace std::__format
#endif
