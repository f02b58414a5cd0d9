package repairlab;

import java.lang.reflect.Array;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedList;
import java.util.List;

/** Converts between a test's JSON values and the types that the answer itself declares. */
final class Values {
    /** The test's value does not fit the parameter's type. The message says what was needed. */
    static final class Unfit extends RuntimeException {
        Unfit(String wanted) {
            super(wanted);
        }
    }

    private Values() {}

    private static Class<?> erased(Type type) {
        if (type instanceof Class<?> plain) return plain;
        if (type instanceof ParameterizedType generic) return erased(generic.getRawType());
        if (type instanceof GenericArrayType array) return erased(array.getGenericComponentType()).arrayType();
        if (type instanceof WildcardType wildcard) return erased(wildcard.getUpperBounds()[0]);
        return Object.class;
    }

    /** The type of an array's or a collection's items; null for other types. */
    private static Type itemType(Type type) {
        if (type instanceof GenericArrayType array) return array.getGenericComponentType();
        if (!Iterable.class.isAssignableFrom(erased(type))) return erased(type).getComponentType();
        return type instanceof ParameterizedType generic ? generic.getActualTypeArguments()[0] : Object.class;
    }

    /** The type as a problem names it, such as `int[][]`, whether it is made of arrays or lists. */
    static String name(Type type) {
        if (itemType(type) != null) return name(itemType(type)) + "[]";
        if (Nodes.of(type) != null) return Nodes.of(type).isTree() ? "TreeNode" : "ListNode";
        String name = erased(type).getSimpleName().toLowerCase(java.util.Locale.ROOT);
        return switch (name) {
            case "integer" -> "int";
            case "boolean" -> "bool";
            case "character" -> "char";
            default -> name;
        };
    }

    static Object read(Object value, Type type) throws ReflectiveOperationException {
        Class<?> plain = erased(type);
        if (value == null && !plain.isPrimitive()) return null;
        if (value instanceof Long number) {
            boolean takesInt = plain == int.class || plain == Integer.class || plain == Object.class;
            if (takesInt && number == number.intValue()) return number.intValue();
            if (plain == long.class) return number;
        }
        if (value instanceof Number number) {
            if (plain == double.class || plain == Double.class) return number.doubleValue();
            if (plain == float.class || plain == Float.class) return number.floatValue();
        }
        if (value instanceof Boolean && plain == boolean.class) return value;
        if (value instanceof String text && text.length() == 1 && (plain == char.class || plain == Character.class)) {
            return text.charAt(0);
        }
        if (value instanceof List<?> items) {
            if (Nodes.of(plain) != null) return Nodes.of(plain).read(items);
            Type itemType = plain == Object.class ? plain : itemType(type);
            if (plain.isArray()) {
                Object array = Array.newInstance(plain.getComponentType(), items.size());
                for (int i = 0; i < items.size(); i++) Array.set(array, i, read(items.get(i), itemType));
                return array;
            }
            List<Object> list = plain.isAssignableFrom(ArrayList.class) ? new ArrayList<>() : new LinkedList<>();
            if (itemType != null && plain.isInstance(list)) {
                for (Object item : items) list.add(read(item, itemType));
                return list;
            }
        }
        if (plain.isInstance(value)) return value;
        throw new Unfit("a value of type " + plain.getSimpleName());
    }

    static void write(Object value, Type type, StringBuilder out) throws ReflectiveOperationException {
        if (value == null) {
            out.append(Nodes.of(type) == null ? "null" : "[]");
        } else if (value instanceof Number || value instanceof Boolean) {
            out.append(value);
        } else if (value instanceof CharSequence || value instanceof Character) {
            Json.quote(value.toString(), out);
        } else if (value.getClass().isArray()) {
            List<Object> items = new ArrayList<>();
            for (int i = 0, length = Array.getLength(value); i < length; i++) items.add(Array.get(value, i));
            write(items, value.getClass(), out);
        } else if (value instanceof Collection<?> items) {
            Type itemType = itemType(type) == null ? Object.class : itemType(type);
            out.append('[');
            for (Object item : items) {
                if (out.charAt(out.length() - 1) != '[') out.append(',');
                write(item, itemType, out);
            }
            out.append(']');
        } else if (Nodes.of(value.getClass()) != null) {
            write(Nodes.of(value.getClass()).values(value), Object.class, out);
        } else {
            throw new Nodes.Unwritable("A test cannot hold a result of type " + value.getClass().getSimpleName() + ".");
        }
    }
}
