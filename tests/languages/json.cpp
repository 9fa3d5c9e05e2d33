// Documents are produced by a coroutine, parsed on threads, and sometimes wrong.
#include <coroutine>
#include <future>
#include <iostream>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

using nlohmann::json;

struct Documents {
  struct promise_type {
    std::string current;
    std::exception_ptr error;
    Documents get_return_object() { return {Handle::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(std::string text) { return current = std::move(text), std::suspend_always(); }
    void return_void() {}
    void unhandled_exception() { error = std::current_exception(); }
  };
  using Handle = std::coroutine_handle<promise_type>;
  Handle handle;
  ~Documents() { handle.destroy(); }
  const std::string &next() {
    handle.resume();
    if (handle.promise().error) std::rethrow_exception(handle.promise().error);
    return handle.promise().current;
  }
};

static Documents documents() {
  for (int i = 0; i < 9; i++) {
    json document = {{"id", i}, {"ratio", i / 8.0}, {"name", "nº" + std::to_string(i)}};
    for (int k = 0; k < i; k++) document["squares"].push_back(std::int64_t(k) * k << 33);
    std::string text = document.dump();
    if (i % 4 == 3) text.resize(text.size() / 2);
    co_yield text;
  }
  co_yield json::array().at(2).dump();
}

static thread_local int parsed_here = 100;

static std::string digest(std::string text) {
  json document = json::parse(text);
  json again = json::from_cbor(json::to_cbor(document));
  again["squares"].at(1) = ++parsed_here;
  return json::diff(document, again).dump() + again.flatten().dump();
}

int main() {
  std::vector<std::future<std::string>> results;
  try {
    for (Documents all = documents();;) {
      results.push_back(std::async(std::launch::async, digest, all.next()));
    }
  } catch (const json::out_of_range &error) {
    std::cout << "the end: " << error.what() << '\n';
  }
  for (auto &result : results) {
    try {
      std::cout << result.get() << '\n';
    } catch (const json::parse_error &error) {
      std::cout << "byte " << error.byte << ": " << error.id << '\n';
    } catch (const std::exception &error) {
      std::cout << error.what() << '\n';
    }
  }
}
