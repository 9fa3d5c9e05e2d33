// Builds, prints, parses, compares and converts documents with nlohmann-json.

#include <cstdio>
#include <nlohmann/json.hpp>

using nlohmann::json;

static json record(int number, int depth) {
  json it = {{"id", number}, {"name", "item \"" + std::to_string(number * 7919) + "\"\n"},
             {"weight", number / 7.0}, {"tags", {number % 2 == 0, nullptr, "lane"}}};
  for (int child = 0; child < depth; child++) it["parts"].push_back(record(number * 3 + child, depth - 1));
  return it;
}

int main() {
  const json document = record(1, 6);
  std::size_t sum = 0;
  for (int pass = 0; pass < 12; pass++) {
    const std::string text = document.dump(pass % 3 - 1);
    const json parsed = json::parse(text);
    sum += text.size() + (parsed == document) + json::from_cbor(json::to_cbor(parsed)).size();
  }
  std::printf("%zu\n", sum);
}
