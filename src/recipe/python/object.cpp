#include "recipe/python/object.hpp"

namespace blocksmith::recipe::python {

bool Object::truthy() const {
    if (is_number()) return number() != 0;
    if (is(Type::text)) return !text.empty();
    if (is(Type::function) || is(Type::iterator)) return true;
    return is_container() && !items().empty();
}

std::string Object::type_name() const {
    constexpr const char* names[] = {"NoneType", "bool",  "int",  "float", "str",           "function",
                                     "list",     "tuple", "dict", "set",   "range or view", "iterator"};
    return names[static_cast<int>(type)];
}

}  // namespace blocksmith::recipe::python
