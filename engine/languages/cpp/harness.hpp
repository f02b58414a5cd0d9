// Precompiled. The standard library, and the conversions that the generated call uses.
#include <bits/stdc++.h>

#include "wire.h"

namespace repairlab {

// One word each, so that an answer's `#define int long long` leaves the call alone.
using rl_int = int;
using rl_long = long long;
using rl_double = double;
using rl_bool = bool;
using rl_char = char;
using rl_string = std::string;
using rl_void = void;
template <class T> using rl_array = std::vector<T>;

// Nodes are known by their fields, because the answer may define the types itself.
template <class T> concept List = requires(T node) { node->val; node->next = node; };
template <class T> concept Tree = requires(T node) { node->val; node->left = node; node->right = node; };
template <class T> concept Text = std::is_convertible_v<T, std::string_view>;
template <class T> concept Sequence = !Text<T> && requires(T items) { items.begin(); items.end(); };

template <class T> constexpr bool readable = std::is_arithmetic_v<T> || List<T> || Tree<T>;
template <> inline constexpr bool readable<std::string> = true;
template <class T> constexpr bool readable<std::vector<T>> = readable<T>;

template <class Node> void *make_node(int val) {
    Node *node;
    if constexpr (requires { Node(val); }) node = new Node(val);
    else node = new Node();
    node->val = val;
    if constexpr (Tree<Node *>) node->left = node->right = nullptr;
    else if constexpr (List<Node *>) node->next = nullptr;
    return node;
}

template <class Node> rl_layout layout_of(Node *) {
    if constexpr (Tree<Node *>)
        return {make_node<Node>, offsetof(Node, val), offsetof(Node, left), offsetof(Node, right)};
    else return {make_node<Node>, offsetof(Node, val), offsetof(Node, next), 0};
}

template <class T> T read(const rl_value *value);

// Stands for a parameter whose type the problem does not give, and becomes whatever the answer asks for.
struct rl_any {
    const rl_value *value;
    template <class T> requires readable<std::remove_const_t<T>> operator T &() const {
        return *new T(read<std::remove_const_t<T>>(value));
    }
};

template <class T> T read(const rl_value *value) {
    if constexpr (std::is_same_v<T, rl_any>) return {value};
    else if constexpr (std::is_same_v<T, bool>) return rl_boolean(value);
    else if constexpr (std::is_same_v<T, char>) return rl_character(value);
    else if constexpr (std::is_integral_v<T>) return rl_integer(value, sizeof(T), std::is_signed_v<T>);
    else if constexpr (std::is_floating_point_v<T>) return rl_real(value);
    else if constexpr (std::is_pointer_v<T>) {
        rl_layout layout = layout_of(T());
        return static_cast<T>(Tree<T> ? rl_tree(value, &layout) : rl_list(value, &layout));
    } else if constexpr (Text<T>) {
        size_t length;
        const char *text = rl_text(value, &length);
        return T(text, length);
    } else {
        T items(rl_count(value));
        for (size_t i = 0; i < items.size(); i++) items[i] = read<typename T::value_type>(rl_at(value, i));
        return items;
    }
}

template <class T> void write(const T &value) {
    if constexpr (std::is_same_v<T, bool>) rl_put_boolean(value);
    else if constexpr (std::is_same_v<T, char>) rl_put_text(&value, 1);
    else if constexpr (std::is_floating_point_v<T>) rl_put_real(value);
    else if constexpr (std::is_unsigned_v<T>) rl_put_unsigned(value);
    else if constexpr (std::is_integral_v<T>) rl_put_integer(value);
    else if constexpr (Tree<T> || List<T>) {
        rl_layout layout = layout_of(value);
        Tree<T> ? rl_put_tree(value, &layout) : rl_put_list(value, &layout);
    } else if constexpr (Text<T>) {
        std::string_view text = value;
        rl_put_text(text.data(), text.size());
    } else if constexpr (Sequence<T>) {
        rl_open();
        for (const typename T::value_type &item : value) repairlab::write(item);
        rl_close();
    } else static_assert(Sequence<T>, "the result's type is not one that a test can hold");
}

// The usual types are compiled once, in harness.cpp, instead of with every answer.
#define RL_TYPE(prefix, T) \
    prefix template T read<T>(const rl_value *); \
    prefix template void write<T>(const T &);
#define RL_ARRAYS(prefix, T) \
    RL_TYPE(prefix, T) RL_TYPE(prefix, std::vector<T>) RL_TYPE(prefix, std::vector<std::vector<T>>)
#define RL_USUAL_TYPES(prefix) \
    RL_ARRAYS(prefix, int) RL_ARRAYS(prefix, long long) RL_ARRAYS(prefix, double) RL_ARRAYS(prefix, bool) \
    RL_ARRAYS(prefix, char) RL_ARRAYS(prefix, std::string)
RL_USUAL_TYPES(extern)

template <class... T> struct rl_types {};

// The answer's own parameter types, where its function has as many as the problem's and all can be read.
template <size_t Count, class... T> concept Usable = sizeof...(T) == Count && (readable<std::remove_cvref_t<T>> && ...);
template <size_t Count, class R, class... T> requires Usable<Count, T...>
rl_types<std::remove_cvref_t<T>...> rl_own_types(R (*)(T...));
template <size_t Count, class R, class C, class... T> requires Usable<Count, T...>
rl_types<std::remove_cvref_t<T>...> rl_own_types(R (C::*)(T...));
template <size_t Count, class R, class C, class... T> requires Usable<Count, T...>
rl_types<std::remove_cvref_t<T>...> rl_own_types(R (C::*)(T...) const);

template <class Declared, int InPlace, class Function, class... T> void answer(Function &function, T &...values) {
    using Returned = std::remove_cvref_t<decltype(function(values...))>;
    if constexpr (InPlace >= 0) rl_open();
    if constexpr (std::is_void_v<Declared> || (std::is_void_v<Returned> && std::is_same_v<Declared, rl_any>)) {
        function(values...);
        rl_put_null();
    } else if constexpr (std::is_arithmetic_v<Declared> && std::is_arithmetic_v<Returned> &&
                         (std::is_same_v<Declared, bool> || std::is_same_v<Returned, bool>)) {
        repairlab::write<Declared>(function(values...));
    } else {
        static_assert(!std::is_void_v<Returned>, "the function returns nothing");
        if constexpr (!std::is_void_v<Returned>) repairlab::write<Returned>(function(values...));
    }
    if constexpr (InPlace >= 0) {
        int index = 0;
        ([&] { if constexpr (readable<T>) if (index == InPlace) repairlab::write(values); index++; }(), ...);
        rl_close();
    }
}

// A braced list is evaluated from left to right, so a tree is read before the arguments that name its nodes.
template <class Declared, int InPlace> struct InOrder {
    template <class Function, class... T> InOrder(Function &function, T &&...values) {
        repairlab::answer<Declared, InPlace>(function, values...);
    }
};

// Calls the function with the test's arguments and writes its result.
template <class Declared, int InPlace, class... T, class Function>
void rl_call(rl_types<T...>, const rl_value *arguments, Function function) {
    [&]<size_t... I>(std::index_sequence<I...>) {
        InOrder<Declared, InPlace>{function, read<T>(rl_at(arguments, I))...};
    }(std::index_sequence_for<T...>());
}

// A constructor's arguments are never freed, since the object may keep references to them.
template <class Class, class... T> Class *rl_construct(rl_types<T...>, const rl_value *arguments) {
    return [&]<size_t... I>(std::index_sequence<I...>) {
        if constexpr (std::is_constructible_v<Class, T &...>) return new Class(*new T(read<T>(rl_at(arguments, I)))...);
        else return new Class(rl_any{rl_at(arguments, I)}...);
    }(std::index_sequence_for<T...>());
}

}  // namespace repairlab
