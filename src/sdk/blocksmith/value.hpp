#pragma once

#include <cstdint>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

namespace blocksmith {

class Value;
struct Entry;
using List = std::vector<Value>;
using Strings = std::vector<std::string>;

/// A value is not of the kind that its reader expects.
struct TypeError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// A key that a table cannot have was looked up.
struct UnknownKey : std::logic_error {
    UnknownKey(std::string_view key, const Strings& known);

    std::string key;
    Strings known;
};

/// Text keys in the order of their first insertion. Look-ups are linear: index large ones yourself.
class Dict {
public:
    Dict();
    Dict(std::initializer_list<Entry> entries);

    const Value* find(std::string_view key) const;
    Value* find(std::string_view key);
    bool contains(std::string_view key) const { return find(key) != nullptr; }
    /// None if the key is missing.
    const Value& operator[](std::string_view key) const;
    Value& set(std::string_view key, Value value);
    /// Adds a key that the caller knows to be new, in constant time.
    void append(std::string_view key, Value value);
    void reserve(std::size_t size);
    /// Sets every entry of `other`.
    void update(const Dict& other);
    void erase(std::string_view key);
    Strings keys() const;
    /// From now on, here and in copies, operator[] throws UnknownKey for a missing key that is none of these. They
    /// must outlive the copies.
    void restrict_keys(const Strings& known) { known_ = &known; }

    bool empty() const;
    std::size_t size() const;
    const Entry* begin() const;
    const Entry* end() const;
    Entry* begin();
    Entry* end();

private:
    std::vector<Entry> entries_;
    const Strings* known_ = nullptr;
};

/// What JSON can hold. Parameters, messages, actions and records are all made of it. Text is any bytes.
class Value {
public:
    enum class Kind { none, boolean, integer, real, text, list, dict };

    Value() noexcept;
    Value(bool value);
    template <class Integer, std::enable_if_t<std::is_integral_v<Integer> && !std::is_same_v<Integer, bool>, int> = 0>
    Value(Integer value) : Value(static_cast<std::int64_t>(value)) {}
    Value(std::int64_t value);
    Value(double value);
    Value(const char* text);
    Value(std::string_view text);
    Value(const std::string& text);
    Value(std::string&& text);
    Value(const Strings& texts);
    Value(const List& items);
    Value(List&& items);
    Value(const Dict& entries);
    Value(Dict&& entries);
    Value(const void*) = delete;  // a pointer would turn into `true`

    // Out of line, so that each user does not compile the variant again.
    Value(const Value& other);
    Value(Value&& other) noexcept;
    Value& operator=(const Value& other);
    Value& operator=(Value&& other) noexcept;
    ~Value();

    Kind kind() const { return static_cast<Kind>(data_.index()); }
    bool is_none() const { return kind() == Kind::none; }
    bool is_bool() const { return kind() == Kind::boolean; }
    bool is_integer() const { return kind() == Kind::integer; }
    bool is_real() const { return kind() == Kind::real; }
    bool is_text() const { return kind() == Kind::text; }
    bool is_list() const { return kind() == Kind::list; }
    bool is_dict() const { return kind() == Kind::dict; }

    // Each throws TypeError for another kind; an integer is a real too.
    bool as_bool() const;
    std::int64_t as_integer() const;
    double as_real() const;
    const std::string& as_text() const;
    const List& as_list() const;
    const Dict& as_dict() const;
    List& as_list();
    Dict& as_dict();

    // The same for optional values: none gives the fallback, or nothing.
    std::string text_or(std::string_view fallback = {}) const;
    std::int64_t integer_or(std::int64_t fallback) const;
    const List& items() const;
    const Dict& entries() const;
    /// A list of texts; one text counts as a list of one.
    Strings texts() const;

    /// Python's truth: none, false, zero and what is empty are false.
    bool truthy() const;
    /// None if this is no dict or the key is missing, so look-ups chain.
    const Value& operator[](std::string_view key) const;
    /// None becomes a dict first.
    Value& set(std::string_view key, Value value);
    /// None becomes a list first.
    void push(Value item);

private:
    std::variant<std::monostate, bool, std::int64_t, double, std::string, List, Dict> data_;
};

struct Entry {
    std::string key;
    Value value;
};

// clang-format off
inline bool Dict::empty() const { return entries_.empty(); }
inline std::size_t Dict::size() const { return entries_.size(); }
inline const Entry* Dict::begin() const { return entries_.data(); }
inline const Entry* Dict::end() const { return begin() + size(); }
inline Entry* Dict::begin() { return entries_.data(); }
inline Entry* Dict::end() { return begin() + size(); }
// clang-format on

/// Dicts are equal whatever the order of their keys.
bool operator==(const Value& left, const Value& right);
bool operator!=(const Value& left, const Value& right);

/// "a list", "text": for messages.
const char* describe(Value::Kind kind);

}  // namespace blocksmith
