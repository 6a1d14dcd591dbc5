#include <blocksmith/value.hpp>

#include <algorithm>
#include <utility>

namespace blocksmith {
namespace {

const Value& none() {
    static const Value value;
    return value;
}

[[noreturn]] void throw_mismatch(Value::Kind expected, Value::Kind found) {
    throw TypeError(std::string("expected ") + describe(expected) + ", found " + describe(found));
}

template <Value::Kind kind, class Data>
auto& held(Data& data) {
    if (auto* found = std::get_if<static_cast<std::size_t>(kind)>(&data)) return *found;
    throw_mismatch(kind, static_cast<Value::Kind>(data.index()));
}

bool same_entries(const Dict& left, const Dict& right) {
    return left.size() == right.size() && std::all_of(left.begin(), left.end(), [&](const Entry& entry) {
               const Value* other = right.find(entry.key);
               return other && *other == entry.value;
           });
}

/// Lets emplace_back() build an entry in its place, since each move of a short string is a call of memcpy().
struct NewEntry {
    std::string_view key;
    Value& value;

    operator Entry() const { return {std::string(key), std::move(value)}; }
};

}  // namespace

UnknownKey::UnknownKey(std::string_view key, const Strings& known)
    : logic_error("it looks up the unknown key '" + std::string(key) + "'"), key(key), known(known) {}

Dict::Dict() = default;
Dict::Dict(std::initializer_list<Entry> entries) : entries_(entries) {}

const Value* Dict::find(std::string_view key) const {
    // One sign spares most calls of memcmp(). The last is best, since variables and templates share their start.
    const std::size_t last = key.empty() ? 0 : key.size() - 1;
    const char sign = key.empty() ? '\0' : key.back();
    for (const Entry& entry : entries_) {
        if (entry.key.size() == key.size() && entry.key[last] == sign && entry.key == key) return &entry.value;
    }
    return nullptr;
}

Value* Dict::find(std::string_view key) {
    return const_cast<Value*>(std::as_const(*this).find(key));
}

const Value& Dict::operator[](std::string_view key) const {
    if (const Value* value = find(key)) return *value;
    if (known_ && std::find(known_->begin(), known_->end(), key) == known_->end()) throw UnknownKey(key, *known_);
    return none();
}

Value& Dict::set(std::string_view key, Value value) {
    if (Value* existing = find(key)) return *existing = std::move(value);
    append(key, std::move(value));
    return entries_.back().value;
}

void Dict::append(std::string_view key, Value value) {
    if (entries_.capacity() == 0) reserve(4);
    if (size() == entries_.capacity()) {
        const std::string kept(key);  // it may lie in an entry that is about to move
        // Most tables are small, and growing to their size one doubling at a time would show in planning.
        reserve(std::max<std::size_t>(12, 2 * size()));
        return append(kept, std::move(value));
    }
    entries_.emplace_back(NewEntry{key, value});
}

void Dict::reserve(std::size_t size) {
    entries_.reserve(size);
}

void Dict::update(const Dict& other) {
    for (const auto& [key, value] : other) set(key, value);
}

void Dict::erase(std::string_view key) {
    const auto found = std::find_if(entries_.begin(), entries_.end(), [&](const Entry& e) { return e.key == key; });
    if (found != entries_.end()) entries_.erase(found);
}

Strings Dict::keys() const {
    Strings keys;
    for (const Entry& entry : entries_) keys.push_back(entry.key);
    return keys;
}

Value::Value() noexcept = default;
Value::Value(bool value) : data_(value) {}
Value::Value(std::int64_t value) : data_(value) {}
Value::Value(double value) : data_(value) {}
Value::Value(const char* text) : data_(std::in_place_type<std::string>, text) {}
Value::Value(std::string_view text) : data_(std::in_place_type<std::string>, text) {}
Value::Value(const std::string& text) : data_(text) {}
Value::Value(std::string&& text) : data_(std::move(text)) {}
Value::Value(const Strings& texts) : data_(List(texts.begin(), texts.end())) {}
Value::Value(const List& items) : data_(items) {}
Value::Value(List&& items) : data_(std::move(items)) {}
Value::Value(const Dict& entries) : data_(entries) {}
Value::Value(Dict&& entries) : data_(std::move(entries)) {}
Value::Value(const Value& other) = default;
Value::Value(Value&& other) noexcept = default;
Value::~Value() = default;

Value& Value::operator=(const Value& other) {
    *this = Value(other);
    return *this;
}

Value& Value::operator=(Value&& other) noexcept {
    if (is_none()) {
        data_ = std::move(other.data_);
        return *this;
    }
    Value taken(std::move(other));  // it may be a part of this value
    data_ = std::move(taken.data_);
    return *this;
}

bool Value::as_bool() const {
    return held<Kind::boolean>(data_);
}
std::int64_t Value::as_integer() const {
    return held<Kind::integer>(data_);
}
double Value::as_real() const {
    return is_integer() ? static_cast<double>(as_integer()) : held<Kind::real>(data_);
}
const std::string& Value::as_text() const {
    return held<Kind::text>(data_);
}
const List& Value::as_list() const {
    return held<Kind::list>(data_);
}
const Dict& Value::as_dict() const {
    return held<Kind::dict>(data_);
}
List& Value::as_list() {
    return held<Kind::list>(data_);
}
Dict& Value::as_dict() {
    return held<Kind::dict>(data_);
}

std::string Value::text_or(std::string_view fallback) const {
    return is_none() ? std::string(fallback) : as_text();
}
std::int64_t Value::integer_or(std::int64_t fallback) const {
    return is_none() ? fallback : as_integer();
}

const List& Value::items() const {
    static const List empty;
    return is_none() ? empty : as_list();
}

const Dict& Value::entries() const {
    static const Dict empty;
    return is_none() ? empty : as_dict();
}

Strings Value::texts() const {
    if (is_text()) return {as_text()};
    Strings texts;
    texts.reserve(items().size());
    for (const Value& item : items()) texts.push_back(item.as_text());
    return texts;
}

bool Value::truthy() const {
    switch (kind()) {
        case Kind::none: return false;
        case Kind::boolean: return as_bool();
        case Kind::integer:
        case Kind::real: return as_real() != 0;
        case Kind::text: return !as_text().empty();
        case Kind::list: return !as_list().empty();
        case Kind::dict: return !as_dict().empty();
    }
    return false;
}

const Value& Value::operator[](std::string_view key) const {
    return is_dict() ? as_dict()[key] : none();
}

Value& Value::set(std::string_view key, Value value) {
    if (is_none()) data_ = Dict();
    return as_dict().set(key, std::move(value));
}

void Value::push(Value item) {
    if (is_none()) data_ = List();
    as_list().push_back(std::move(item));
}

bool operator==(const Value& left, const Value& right) {
    if (left.kind() != right.kind()) return false;
    switch (left.kind()) {
        case Value::Kind::none: return true;
        case Value::Kind::boolean: return left.as_bool() == right.as_bool();
        case Value::Kind::integer: return left.as_integer() == right.as_integer();
        case Value::Kind::real: return left.as_real() == right.as_real();
        case Value::Kind::text: return left.as_text() == right.as_text();
        case Value::Kind::list: return left.as_list() == right.as_list();
        case Value::Kind::dict: return same_entries(left.as_dict(), right.as_dict());
    }
    return false;
}

bool operator!=(const Value& left, const Value& right) {
    return !(left == right);
}

const char* describe(Value::Kind kind) {
    switch (kind) {
        case Value::Kind::none: return "none";
        case Value::Kind::boolean: return "true or false";
        case Value::Kind::integer: return "a whole number";
        case Value::Kind::real: return "a number";
        case Value::Kind::text: return "text";
        case Value::Kind::list: return "a list";
        case Value::Kind::dict: return "a table";
    }
    return "";
}

}  // namespace blocksmith
