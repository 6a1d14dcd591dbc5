#include "support/testing.hpp"
#include "system/variants.hpp"

using namespace blocksmith;
using namespace blocksmith::testing;

namespace {

enum class Vendor { nvidia, amd };
BLOCKSMITH_ENUM(Vendor, nvidia, amd)

enum class Fit { too_long, half_height };
BLOCKSMITH_ENUM(Fit, "too long", "half-height")

struct Slot {
    int bus = 0;
    BLOCKSMITH_FIELDS(bus)
};

struct Card {
    static constexpr std::string_view tag = "card";
    std::string name;
    Vendor vendor = Vendor::nvidia;
    std::optional<int> memory;
    bool default_ = false;
    Slot slot;
    std::vector<std::pair<std::string, Strings>> links;
    Dict others;
    BLOCKSMITH_FIELDS(required(name), vendor, sparse(memory), sparse(default_), flat(slot), links, rest(others))
};

struct NoCard {
    static constexpr std::string_view tag = "none";
};

struct Rack {
    std::vector<Card> cards;
    std::optional<Slot> slot;
    BLOCKSMITH_FIELDS(cards, flat(slot))
};

}  // namespace

TEST_CASE("a struct is written in the order of its fields, and read back whole") {
    const std::string text =
        R"({"name":"MI300","vendor":"amd","memory":0,"default":true,"bus":3,"links":{"z":["a"],"b":[]},"new":1})";
    const auto card = decode<Card>(parse_json(text));
    CHECK(card.vendor == Vendor::amd);
    CHECK(card.slot.bus == 3);
    CHECK(card.others.keys() == Strings{"new"});
    CHECK(to_json(encode(card)) == text);
    CHECK(to_json(encode(Card{})) == R"({"name":"","vendor":"nvidia","bus":0,"links":{}})");
    CHECK(field_names<Card>() == Strings{"name", "vendor", "memory", "default", "bus", "links"});
    CHECK_FALSE(decode<Rack>(parse_json("{}")).slot);
    CHECK(decode<Rack>(parse_json(R"({"bus":0})")).slot);
}

TEST_CASE("a field that is missing or of the wrong kind is named") {
    CHECK_THROWS_WITH(decode<Rack>(parse_json(R"({"cards":[{}]})")), "cards: name: it is missing");
    CHECK_THROWS_WITH(decode<Card>(parse_json(R"({"name":"a","default":"no"})")), has("default: expected"));
    CHECK_THROWS_WITH(decode<Card>(parse_json(R"({"name":"a","vendor":"AMD"})")),
                      "vendor: expected one of nvidia, amd, found 'AMD'");
}

TEST_CASE("an enum's name that is no identifier is quoted") {
    CHECK(enum_name(Fit::too_long) == "too long");
    CHECK(decode<Fit>("half-height") == Fit::half_height);
}

TEST_CASE("a variant travels under its tag") {
    std::variant<NoCard, Card> place;
    CHECK(to_json(encode_tagged("kind", place)) == R"({"kind":"none"})");
    REQUIRE(decode_tagged("kind", parse_json(R"({"kind":"card","name":"H100"})"), place));
    CHECK(std::get<Card>(place).name == "H100");
    CHECK_FALSE(decode_tagged("kind", parse_json(R"({"kind":"cart"})"), place));
}
