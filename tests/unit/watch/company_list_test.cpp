#include "weir/watch/company_list.hpp"

#include <map>

#include <gmock/gmock.h>

#include "weir/watch/watch_item.hpp"

namespace weir::watch {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(CompanyList, ReadsFilesAsPeopleSaveThem) {
  for (const char* text : {
           "99000024\n00064581\n",
           "\uFEFF990 00 024\r\n\r\n64581 # the city\r\n",
           "# ours\n#99000032\n99000024, 00064581",
           "Suppliers as of 1.1.2027;;\n;;\nName;IČO;DIČ\n\"A; B\";99000024;CZ99000024\nC;64581;\nAbroad;;\n",
           "#,Name,ico\n#1,\"A, s.r.o.\",99000024.0\n#N/A,C,=\"00064581\"\n",
           "A\t99000024\tCZ99000024\nC\t00064581\tCZ00064581\n",
       }) {
    EXPECT_THAT(parse_company_list(text, "f"), ElementsAre("99000024", "00064581")) << text;
  }
}

TEST(CompanyList, RefusesRatherThanPassOverANumber) {
  for (const auto& [text, message] : std::map<std::string, std::string>{
           {"IČO\n99000024\n9,9E+07\n", "f:3: "},
           {"99000024\n99.000.032\n", "f:2: "},
           {"99000024\n9900O032\n", "f:2: "},
           {"Name,Staff,IČO\nA,5,99000024\nB, s.r.o.,7,99000032\n", "f:3: this row has more cells"},
           {"Name;IČO\n\"A;99000024\nB\";99000032\n", "f:2: a quote"},
           {"Name;IČO\n\"A;99000024\n", "never closed"},
           {"IČO;IČO\n99000024;99000032\n", "could both be"},
           {"Name;Town\nA;B\n", "no company number"},
       }) {
    EXPECT_THAT([&] { std::ignore = parse_company_list(text, "f"); }, ThrowsMessage<InvalidItem>(HasSubstr(message)))
        << text;
  }
}

}  // namespace
}  // namespace weir::watch
