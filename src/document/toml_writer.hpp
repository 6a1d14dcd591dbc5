#pragma once

#include "document/node.hpp"

#include <map>

namespace blocksmith {

/// The text after each "#", by the line of the node that it is about.
using Comments = std::multimap<int, std::string>;

/// toml++ would sort the keys and drop the comments.
/// A table as TOML for people to read: in its own order, but for long tables, which become sections at the end. None
/// is written {none = true}. Text must be UTF-8. No comment is lost: one whose line has no node goes with the entry
/// before it.
std::string write_toml(const Node& table, Comments comments = {});

}  // namespace blocksmith
