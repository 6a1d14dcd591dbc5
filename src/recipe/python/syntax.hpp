#pragma once

#include "recipe/python/source.hpp"

namespace blocksmith::recipe::python {

/// A part of a program. What repeats, as in a + b + c or a.b().c, is one flat part, so that only real nesting costs
/// stack.
struct Syntax {
    /// Each comment names the children.
    enum class Kind {
        absent,
        text,
        number,
        name,
        format,         ///< texts and fields
        field,          ///< value, format of the spec; `text` is the conversion
        list,           ///< items
        tuple,          ///< items
        set,            ///< items
        dict,           ///< pairs and double stars
        pair,           ///< key, value
        star,           ///< value
        double_star,    ///< value
        keyword,        ///< value, absent for a parameter without a default; `text` is the name
        comprehension,  ///< element, then for_clauses and conditions; `text` is the opening bracket
        for_clause,     ///< target, values
        unary,          ///< operand; `text` is the operator
        arithmetic,     ///< first operand, operations
        comparison,     ///< first operand, operations
        operation,      ///< right operand; `text` is the operator
        logic,          ///< operands; `text` is "and" or "or"
        conditional,    ///< value, condition, other value
        binding,        ///< name, value: the := operator
        access,         ///< value, then attributes, calls and subscripts
        attribute,
        call,       ///< arguments
        subscript,  ///< index or slice
        slice,      ///< start, stop, step
        function,   ///< list of parameters, body; `text` is its name

        block,       ///< statements
        assignment,  ///< targets, value
        update,      ///< target, value; `text` is the operator of += and the like
        branch,      ///< a condition, absent for else, and a block, in turn
        loop,        ///< target, values, block, else block
        import,      ///< a name for each, with a text as its child: what it gets, such as "os.path"
        removal,     ///< targets
        assertion,   ///< condition, message
        jump,        ///< value; `text` is "break", "continue" or "return"
    };

    Kind kind = Kind::absent;
    Place place;
    std::string_view text;
    std::vector<Syntax> children;

    bool is(Kind other) const { return kind == other; }
    const Syntax& operator[](std::size_t index) const { return children[index]; }
    Syntax& add(Syntax child) { return children.emplace_back(std::move(child)); }
    /// In take(kind).with(operand()), the token is taken before the operand is parsed.
    Syntax with(Syntax child) && {
        add(std::move(child));
        return std::move(*this);
    }
};

}  // namespace blocksmith::recipe::python
